/** What tools do. One meaning a line: English wordings, the most usual first, then Chinese ones. */
export const VERBS = `
create, add, new, make | 创建 新建 建立 新增 建 创立 开一个 建一个 增设
add, append, insert, attach, put | 添加 增加 加 加上 加入 追加 附加 添
insert, add, embed | 插入 嵌入 插
generate, create, produce, make, build | 生成 制作 产生 做
create, open, file, submit, raise | 发起 提 提出 开
get, read, fetch, retrieve, view, show, see, look, obtain, display | 获取 查看 看 看看 取得 得到 获得 显示 展示 拿到 取 调取 查阅
read, get, load, open, cat | 读取 读 阅读 读出 读入
list, enumerate, show, browse, ls | 列出 列表 列举 罗列 清单 有哪些 哪些 列
search, find, query, look up, lookup, look for, locate, discover, grep | 搜索 查找 搜 找 检索 寻找 搜寻 找到 找出 查
query, search, get, select | 查询 查
update, edit, modify, change, patch, alter, set, revise, amend, adjust | 更新 修改 编辑 更改 改 变更 改动 调整 改成 改为 修订
delete, remove, drop, erase, destroy, discard, trash, purge, rid, rm | 删除 移除 删 删掉 去掉 去除 丢弃 销毁 移出
clear, empty, wipe, reset, clean, flush | 清空 清除 清理 重置
write, save, store, persist | 写入 写 保存 存储 储存 存 写到 存到 存入
write, compose, draft | 撰写 编写 起草 写
remember, memory, memorize, recall, store | 记住 记忆 记下 回忆
forget, delete | 忘记 忘掉 遗忘
set, configure, specify | 设置 设定 配置 指定 设为 设
replace, substitute, swap, overwrite | 替换 取代 覆盖 换成 换
rename, move | 重命名 改名 更名
move, transfer, relocate, mv | 移动 转移 挪 搬 移到 移
copy, duplicate, clone, cp | 复制 拷贝 克隆 副本
paste | 粘贴
send, post, deliver, dispatch | 发送 发 寄 发出 发给 投递
notify, message, tell, announce, ping, alert | 通知 告诉 告知 公告
publish, post, release | 发布 发表 发帖
reply, respond, answer | 回复 答复 回答 回应
forward | 转发
receive | 接收 收到 收取
share | 分享 共享
invite | 邀请
upload, attach | 上传
download, fetch | 下载
import | 导入
export, dump | 导出
convert, transform, turn | 转换 转为 转成 转化 变成 转
run, execute, exec, evaluate, invoke | 运行 执行 跑 调用
start, launch, begin, trigger, kick, spawn | 启动 开始 触发 开启
stop, end, terminate, kill, halt, abort, cancel | 停止 终止 结束 中止 杀掉 停
cancel, revoke, abort, delete | 取消 撤销 撤回
pause, suspend | 暂停 挂起
resume, continue | 继续 恢复
restart, reboot, rerun, retry | 重启 重新运行 重试 重跑
restore, recover, revert, rollback, undo | 恢复 还原 回滚 撤销
open | 打开 开启
close, shut, quit, exit, dismiss | 关闭 关掉 退出 关
enable, activate | 启用 激活
disable, deactivate | 禁用 停用
install, setup | 安装
uninstall, remove | 卸载
upgrade, update | 升级
deploy, release, ship | 部署 上线
build, compile | 构建 编译
test | 测试
debug, troubleshoot, diagnose | 调试 排查 诊断
fix, repair, resolve | 修复 解决
check, verify, validate, inspect | 检查 验证 校验 核对 检测
analyze, analysis, analyse, insight | 分析 洞察
audit, scan | 审计 扫描
monitor, watch, track, observe | 监控 监视 监测 跟踪 追踪
record, capture, trace | 录制 记录 捕获
measure, profile, benchmark | 测量 衡量
compare, diff, difference | 比较 对比 差异 区别
merge, combine, join, land | 合并 合入 整合 合
split, divide | 拆分 分割
sort, order, rank | 排序 排列
filter | 过滤 筛选
count, number, many, total | 计数 统计 数量 多少 个数 总数
aggregate, group, sum | 聚合 汇总 分组
calculate, compute | 计算 算
summarize, summary, overview, digest | 总结 摘要 概括 概览 概要
translate, translation | 翻译
extract, parse, pull | 提取 抽取 解析
scrape, crawl, fetch, extract | 抓取 爬取 爬虫 采集 抓
format, style | 格式化 格式 排版
describe, explain, schema | 描述 说明 解释
approve, accept, confirm | 批准 同意 接受 确认 通过
reject, decline, deny, dismiss | 拒绝 驳回 忽略
review | 审查 评审 审核 审阅 审批
assign, delegate | 分配 指派 分派 委托 交给
submit | 提交
request, ask | 请求 申请 询问
mark, flag | 标记 标为
subscribe, watch, follow | 订阅 关注
unsubscribe, unwatch, unfollow, mute | 退订 取消订阅 取消关注 屏蔽
star, favorite, bookmark | 收藏 星标 加星 书签
pin | 置顶
archive | 归档 存档
backup | 备份
sync, synchronize | 同步
connect, link, relate, associate | 连接 关联 链接
disconnect | 断开
login, authenticate, auth | 登录 登陆 认证 鉴权
logout, log out, sign out | 登出 注销
register, sign up | 注册
lock, protect | 锁定 保护
unlock, unprotect | 解锁
encrypt | 加密
decrypt | 解密
encode | 编码
decode | 解码
compress, zip | 压缩
decompress, unzip, extract | 解压
schedule, book, arrange, plan, reserve | 安排 预约 预订 预定 约 订
reschedule, postpone, update | 改期 推迟 延期
remind, reminder | 提醒
buy, purchase, order | 购买 买 下单
pay, payment, charge | 支付 付款
recommend, suggest | 推荐 建议
predict, forecast | 预测 预报
draw, plot, render, visualize | 绘制 画 渲染 可视化
print | 打印
play | 播放
manage | 管理
navigate, go, visit, open, browse, goto | 导航 访问 跳转 前往 打开 浏览 进入
back, previous | 后退 返回 上一页 回退
forward, next | 前进 下一页
reload, refresh | 刷新 重新加载
load | 加载 载入
click, tap, press | 点击 单击 点 双击 点一下
press, hit | 按下 按键 按
type, enter, input, fill | 输入 键入 打字
fill, populate, complete | 填写 填充 填入 填
select, choose, pick | 选择 选中 选取 选
switch, select, change | 切换
hover, mouse over, mouseover | 悬停 悬浮
drag, drop | 拖拽 拖动 拖放 拖
scroll | 滚动 滑动
wait, sleep, until, delay | 等待 等到 等
resize, size, scale | 调整大小 缩放
emulate, simulate, mock | 模拟 仿真
throttle, slow | 限速 节流
handle | 处理
appear, visible | 出现 可见
hide, hidden, disappear | 隐藏 消失
push | 推送 推
pull | 拉取
fork | 复刻 分叉 派生
`
