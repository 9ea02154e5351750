/** The real `dsh web` with the packed plugin, open in Chromium. */
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { chromium, type Locator, type Page } from 'playwright-core'
import type { ChatRequest } from './chat-server.ts'
import { CHROMIUM_ARGS, findChromium } from './chromium.ts'
import { type Dsh, startDsh } from './dsh.ts'
import type { Script } from './script.ts'
import type { TestTool } from './tools.ts'

export class PanelPage {
  readonly page: Page
  /** Uncaught errors of the page. */
  readonly errors: Error[] = []
  readonly #dsh: Dsh

  constructor(page: Page, dsh: Dsh) {
    this.page = page
    this.#dsh = dsh
    page.setDefaultTimeout(20_000)
    page.on('pageerror', (error) => this.errors.push(error))
  }

  get badge() {
    return this.page.locator('.qm-badge')
  }

  get popover() {
    return this.page.locator('.qm-popover')
  }

  get panel() {
    return this.page.locator('.qm-panel')
  }

  get composer() {
    return this.page.locator('textarea:not(.qm *)')
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true })
  }

  async openSettings() {
    await this.button(/^(Settings|设置)$/).click()
    await this.button(/^(Quartermaster|工具管家)$/).click()
  }

  async openTab(name: string) {
    if (!(await this.panel.isVisible())) await this.openSettings()
    await this.panel.getByRole('tab', { name }).first().click()
  }

  async newSession() {
    await this.page.keyboard.press('Escape')
    await this.button('New session').first().click()
    await this.button('Choose workspace').waitFor()
    await this.badge.waitFor()
  }

  async save() {
    await this.button('Save').click()
    await this.panel.getByText('Saved.').waitFor()
  }

  async unfoldAll() {
    const shut = this.panel.locator('[aria-expanded=false]')
    while ((await shut.count()) > 0) await shut.first().click()
  }

  /** Presses Tab until `target` has the focus. */
  async tabTo(target: Locator) {
    for (let presses = 0; presses < 60; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return
      await this.page.keyboard.press('Tab')
    }
    throw new Error(`Tab does not reach ${String(target)}`)
  }

  /** Sends a message. `ended` resolves with the turn's last request once the page shows the answer. */
  async send(script: Script<ChatRequest> & unknown[] = [], text = 'Go on.') {
    const { model } = this.#dsh
    const answer = `Answer ${model.requests.length + 1}.`
    model.follow([...script, answer])
    await this.composer.fill(text)
    await this.composer.press('Enter')
    return {
      ended: () =>
        this.page
          .getByText(answer)
          .waitFor()
          .then(() => model.requests.at(-1)!),
    }
  }

  async turn(script?: Script<ChatRequest> & unknown[], text?: string) {
    return (await this.send(script, text)).ended()
  }

  async [Symbol.asyncDispose]() {
    await this.page.context().close()
  }
}

async function onboard(ui: PanelPage, workspace: string) {
  await ui.button('Continue').click()
  await ui.button('Choose workspace').first().click()
  await ui.button('Edit path').click()
  await ui.page.getByRole('textbox', { name: 'Edit path' }).fill(workspace)
  await ui.page.keyboard.press('Enter')
  await ui.button('Open').click()
  await ui.badge.waitFor()
}

interface Look {
  locale?: string
  colorScheme?: 'light' | 'dark'
  deviceScaleFactor?: number
}

export async function startWeb(tools: (string | TestTool)[], config = '{}') {
  await using cleanUp = new AsyncDisposableStack()
  const dsh = cleanUp.use(await startDsh('web'))
  await dsh.addPlugin()
  const insert = [
    { id: 'test-tools', name: new URL('panel-tools.ts', import.meta.url).href, config: { tools } },
  ]
  await writeFile(join(dsh.profileFolder, 'cordis.patch.yml'), JSON.stringify([{ insert }]))
  const configPath = join(dsh.home, 'loadout-config.json')
  await writeFile(configPath, config)
  const url = await dsh.web()
  const browser = cleanUp.use(await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGS }))

  async function open(look: Look = {}, prepare?: (page: Page) => Promise<unknown>) {
    const context = await browser.newContext({
      locale: 'en-US',
      viewport: { width: 1200, height: 900 },
      ...look,
    })
    const ui = new PanelPage(await context.newPage(), dsh)
    await prepare?.(ui.page)
    await ui.page.goto(url)
    return ui
  }
  {
    await using first = await open()
    await onboard(first, dsh.workspace)
  }
  const owned = cleanUp.move()
  return {
    dsh,
    open,
    readConfig: () => readFile(configPath, 'utf8'),
    writeConfig: (text: string) => writeFile(configPath, text),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  }
}

/** 4,000 tools: one server with 1,000, 100 with 25 each, and 500 that no rule claims. */
export const CROWD = Array.from({ length: 4000 }, (_, n) => {
  if (n < 1000) return `mcp__giant__tool_${n}`
  return n < 3500 ? `mcp__server${n % 100}__tool_${n}` : `loose${n % 100}_tool_${n}`
})
