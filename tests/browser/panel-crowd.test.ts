import { expect, test } from 'vitest'
import { CROWD, startWeb } from '../support/panel-page.ts'

test(
  'with 4,000 tools each page stays small and any tool can be found',
  { timeout: 240_000 },
  async ({ annotate }) => {
    await using web = await startWeb(CROWD)
    await using ui = await web.open()
    await ui.turn()
    const { panel, popover } = ui
    const filter = panel.getByLabel('Filter by group or tool name')
    const steps = {
      popover: [() => ui.badge.click(), ui.button('Activate giant')],
      activate: [() => ui.button('Activate giant').click(), popover.getByText('1000 to join')],
      'task form': [
        () => popover.getByRole('tab', { name: 'New task' }).click(),
        popover.getByText('Keep only'),
      ],
      'task preview': [
        () => popover.getByRole('checkbox', { name: 'giant' }).check(),
        ui.button('Start task'),
      ],
      settings: [() => ui.button('Settings').click(), ui.button('Quartermaster')],
      groups: [() => ui.button('Quartermaster').click(), ui.button(/^giant/)],
      expand: [() => ui.button(/^giant/).click(), ui.button('Show more (900)')],
      filter: [() => filter.fill('tool_999'), panel.getByText('mcp__giant__tool_999')],
      rules: [
        () => ui.openTab('Rules').then(() => ui.button(/^univer/).click()),
        panel.getByText('Claims 0 tools'),
      ],
      'rule preview': [
        () => panel.getByLabel('Patterns (RE2)').fill('tool_\\d+$'),
        panel.getByText('Claims 500 tools'),
      ],
      usage: [() => ui.openTab('Usage'), panel.getByText('Net saving')],
    } as const

    // Times are reported, not judged. What keeps them low is judged: no view draws every tool.
    const times: string[] = []
    for (const [name, [act, result]] of Object.entries(steps)) {
      const start = performance.now()
      await act()
      await result.waitFor()
      times.push(`${name} ${Math.round(performance.now() - start)} ms`)
      expect(await ui.page.locator('.qm *').count(), name).toBeLessThan(1500)
    }
    await annotate(times.join(', '))
    expect(ui.errors).toEqual([])
  },
)
