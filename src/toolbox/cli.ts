import type { Command } from 'commander'

export function addToolboxCommands(_program: Command): void {}
