/** What tools act on, in the format of verbs.ts. */
export const NOUNS = `
file | 文件
directory, folder, dir | 目录 文件夹
path, location | 路径
tree, hierarchy, structure | 树 树形 层级 结构
content, text, body | 内容 正文
text, string | 文本 文字 字符串
info, information, detail, metadata | 信息 详情 详细 元数据 资料 细节
property, attribute, field | 属性 字段
size, big, large | 大小 尺寸
name, title | 名称 名字
multiple, batch, bulk, several, many | 多个 批量 几个 多条
all, every, entire, whole | 所有 全部 整个
latest, recent, newest, last | 最新 最近
current, now, today | 当前 现在 目前 今天
me, my, mine, myself, authenticated, self, whoami | 我的 自己 本人
local | 本地 本机
remote, ssh | 远程 远端
status, state | 状态
history, log, past | 历史 记录
log, output | 日志 输出
error, exception, failure, fail | 错误 报错 异常 失败 出错
warning, alert, alarm | 警告 告警 警报
config, configuration, setting, preference, option | 配置 设置 选项 偏好
environment, env | 环境
variable | 变量
version | 版本
permission, access, allowed, privilege | 权限 允许 授权
secret, credential, token, password, key | 密钥 凭据 凭证 令牌 密码 秘钥
security, vulnerability, advisory, cve | 安全 漏洞
dependency, package, library, module | 依赖 软件包 库 模块 包
plugin, extension, addon | 插件 扩展
skill | 技能
agent, subagent, assistant | 智能体 代理 助手
template | 模板
repository, repo, codebase | 仓库 代码库 代码仓库 存储库
pull request, pr, merge request, mr | 拉取请求 合并请求
issue, bug, ticket, defect | 问题 议题 工单 缺陷 问题单
branch | 分支
commit, revision, changeset | 提交 提交记录
diff, change, patch | 改动 变更 补丁
release, version | 发行版 发布版 版本
tag, label | 标签 标注
milestone | 里程碑
code, source | 代码 源码 源代码
snippet, gist | 代码片段 片段
function, method | 函数 方法
script, javascript, js | 脚本
workflow, pipeline, ci, action | 工作流 流水线 持续集成
job, task | 作业 任务
task, todo | 待办 任务 待办事项
artifact | 产物 制品
project, board | 项目 看板
discussion, forum, thread | 讨论 论坛 讨论区
comment, remark, note, feedback | 评论 留言 注释 批注 备注 意见
reviewer | 审查者 评审人 审阅者
user, person, people, account, member | 用户 账号 账户 帐号 成员 人员
profile | 个人资料 个人信息 档案
owner, author | 所有者 作者
collaborator, contributor | 协作者 贡献者
team, group | 团队 小组 群组
organization, org, company | 组织 公司 企业
workspace | 工作区 工作空间
contact | 联系人 通讯录
customer, client | 客户
child, sub, nested | 子 下级
parent | 父 上级
email, mail, inbox, mailbox | 邮件 电子邮件 邮箱 收件箱 信
draft | 草稿
attachment | 附件
recipient | 收件人
subject, topic | 主题 话题
unread | 未读
message, msg, chat, dm | 消息 信息 私信 聊天
conversation, session, thread | 会话 对话 线程
channel, room | 频道 群 群聊
notification | 通知
reaction, emoji, react | 表情 点赞 表情符号
sms | 短信
phone, call | 电话
calendar, agenda, schedule | 日历 日程 行程
event, meeting, appointment | 事件 会议 活动 日程 开会
time, clock | 时间 几点
date, day | 日期 几号
timezone | 时区
database, db, sql | 数据库
table | 表 表格 数据表
row, record, entry, item | 行 记录 条目
column, field | 列 字段
schema, structure, definition | 表结构 结构 模式
index | 索引
collection | 集合
statement, query | 语句
data | 数据
cache | 缓存
queue | 队列
graph | 图谱
knowledge | 知识
entity, node | 实体 节点
relation, relationship, edge | 关系
observation, fact | 观察 事实
document, doc, docx | 文档 文稿
documentation, docs, manual, reference | 文档 手册
note, memo | 笔记 备忘录 便签
page | 页面 页
block | 块 区块
paragraph | 段落
heading, title, header | 标题
header | 页眉 表头 请求头
footer | 页脚
footnote | 脚注
outline | 大纲
font, bold, italic, format | 字体 加粗 粗体 斜体
style | 样式
color, colour | 颜色
spreadsheet, excel, sheet, workbook, worksheet, xlsx | 电子表格 工作表 工作簿 表格
cell | 单元格
formula | 公式
range | 范围 区域
slide, presentation, powerpoint, ppt, pptx, deck | 幻灯片 演示文稿
chart, graph, plot, diagram | 图表 图形 示意图
report | 报告 报表
dashboard | 仪表盘 面板
metric, statistic, stats | 指标 统计数据
image, picture, photo, img, png, jpg | 图片 图像 照片 图
screenshot, screen capture, screen shot, capture | 截图 截屏 屏幕截图 截个图 截
snapshot | 快照
video, movie | 视频 影片 电影
audio, sound, voice, speech | 音频 声音 语音
music, song | 音乐 歌曲
media | 媒体
subtitle, transcript, caption | 字幕
icon, logo | 图标
browser, chrome | 浏览器
web, internet, online | 网络 网上 互联网 在线 联网 上网
web page, webpage, page, website, site, url | 网页 网站 站点
url, link, address | 网址 链接
tab, page | 标签页 选项卡 页签
window, viewport, screen | 窗口 视口 屏幕
element, dom | 元素
button | 按钮
form | 表单
input, textbox, field | 输入框 文本框
dropdown, option, menu | 下拉 下拉框 下拉菜单 选项 菜单
checkbox | 复选框
dialog, popup, alert, modal, prompt | 对话框 弹窗 弹框
console | 控制台
keyboard, key, shortcut, hotkey | 键盘 快捷键 键 回车
mouse, cursor | 鼠标 光标
clipboard | 剪贴板
accessibility, a11y | 无障碍 可访问性
network, http, traffic, xhr | 网络 流量
api, endpoint | 接口
response | 响应
performance, speed, latency, slow | 性能 速度 延迟 慢
memory, heap, ram | 内存 堆
leak | 泄漏 泄露
device, mobile, phone | 设备 手机 移动端
shell, terminal, command, bash, cli, cmd | 终端 命令 命令行 指令
process | 进程
server, host, machine | 服务器 主机 机器
service | 服务
system, os, computer | 系统 电脑 操作系统
disk, storage, drive | 磁盘 硬盘 存储 网盘
container, docker | 容器
image | 镜像
kubernetes, k8s, cluster | 集群
instance, vm | 实例 虚拟机
bucket | 存储桶
port | 端口
domain, dns | 域名
certificate, cert | 证书
application, app, program | 应用 应用程序 程序 软件
component | 组件
model | 模型
keyword | 关键词 关键字
pattern, regex, glob | 正则 正则表达式 通配符
result | 结果
news, headline | 新闻 资讯 头条
trending, hot, popular, top | 热门 热搜 热榜 热点 趋势
article, post, blog | 文章 帖子 博客
paper, publication, research | 论文 文献 研究
weather, forecast, temperature | 天气 气温
map | 地图
location, place, address, position | 位置 地点 地址
nearby, near, local, around | 附近 周边
route, direction | 路线 路径
coordinate, latitude, longitude | 坐标 经纬度
city | 城市
train, rail, railway | 火车 列车 高铁 铁路
station, stop | 车站 站
ticket | 票 车票 门票
flight, plane, airline | 航班 机票 飞机
hotel, accommodation | 酒店 住宿
restaurant, food | 餐厅 饭店 美食
business, shop, store | 商家 商店 店铺
product, goods | 商品 产品
order | 订单
price, cost, quote | 价格 费用 报价 行情
invoice, bill | 发票 账单
refund | 退款
stock, share, equity | 股票 股价
currency, exchange rate | 货币 汇率
crypto, cryptocurrency | 加密货币
wechat | 微信
feishu, lark | 飞书
dingtalk | 钉钉
google | 谷歌
bing | 必应
baidu | 百度
wikipedia, wiki | 维基百科 维基 百科
twitter, tweet | 推特 推文
postgres, postgresql, pg |
mongodb, mongo |
chinese | 中文
english | 英文 英语
`

/** Chinese words that carry no meaning in a search. */
export const CHINESE_STOP_WORDS =
  `的 了 吗 呢 吧 啊 呀 嘛 着 过 地 得 之 把 被 给 将 对 从 向 往 到 在 于 和 与 及 或 或者 以及 并 并且 而 而且 但 但是
是 有 没有 不 就 都 也 还 又 再 很 最 更 已 已经 正在 会 能 能够 可以 可 要 想 想要 需要 希望 应该 请 请问 麻烦 帮 帮我 帮忙 帮助 让 用 使用 来 去
我 我们 你 您 他 她 它 他们 这 那 这个 那个 这些 那些 这里 那里 这样 该 此 其 某 某个 某些 每 每个 各 一 一个 一下 一些 一条 一份 一张 一封 一次 一段 一篇
个 条 份 张 封 次 些 下 上 中 里 内 里面 上面 下面 里的 什么 怎么 怎样 怎么样 如何 是否 哪 哪个 为 为了 为什么 因为 所以 如果 然后 关于 根据 按照 进行
相关 一起 谢谢 工具 东西 成 出 以 所 等等`.split(/\s+/)
