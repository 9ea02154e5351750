import { useDeferredValue, useState } from 'react'
import type { GroupRow, Placement } from '../groups.ts'
import { ask, useQuery } from './api.ts'
import type { Editor } from './editor.ts'
import {
  Action,
  compact,
  contains,
  Fold,
  Names,
  Note,
  Paged,
  Section,
  Select,
  Tag,
  TextInput,
  Waiting,
} from './parts.tsx'
import { useText } from './text.ts'

interface RowProps {
  row: GroupRow
  editor: Editor
}

function PlaceControl({ row: { id, name, source, place, claimable }, editor }: RowProps) {
  const t = useText()
  const move = (to: Placement) => void editor.write((version) => ask('place', { version, id, place: to }))
  const claim = () =>
    void editor.write((version) => ask('apply', { version, suggestions: [{ action: 'hide', target: name }] }))
  if (source === 'unclaimed' && place !== 'skip') {
    return (
      claimable && (
        <Action aria-label={t('makeRuleFor', { name })} onClick={claim}>
          {t('makeRule')}
        </Action>
      )
    )
  }
  const options: [Placement, string][] = [
    ['hidden', t(source === 'mcp' || source === 'rule' ? 'state.hidden' : 'lazy')],
    ['visible', t('state.visible')],
    ['skip', t('skip')],
  ]
  const impossible = source === 'skill' ? 'visible' : source === 'unclaimed' && 'hidden'
  return (
    <Select
      label={t('placeOf', { name })}
      value={place}
      options={options.filter(([option]) => option !== impossible)}
      onChange={move}
    />
  )
}

function Row({ row, editor, filter }: RowProps & { filter: string }) {
  const t = useText()
  const { name, source, summary, tools, tokens, calls, gated, running } = row
  const facts = [
    source !== 'skill' && t('toolCount', { count: tools.length }),
    tokens !== undefined && t('tokenCount', { count: compact(tokens) }),
    calls !== undefined && t('callCount', { count: compact(calls) }),
  ]
  return (
    <Fold
      title={
        <>
          <bdi>{name}</bdi>
          {source !== 'unclaimed' && <Tag>{t(`source.${source}`)}</Tag>}
          {gated && <Tag tone="warn">{t('gated')}</Tag>}
          {running && <Tag tone="info">{t('running')}</Tag>}
        </>
      }
      detail={facts.filter(Boolean).join(' · ')}
      aside={<PlaceControl row={row} editor={editor} />}
    >
      {summary && <Note>{summary}</Note>}
      <Names names={contains(name, filter) ? tools : tools.filter((tool) => contains(tool, filter))} />
    </Fold>
  )
}

export function Groups({ editor }: { editor: Editor }) {
  const t = useText()
  const { data, error } = useQuery('groups', {}, { revision: editor.settings.version })
  const [typed, setTyped] = useState('')
  const filter = useDeferredValue(typed)
  if (!data) return <Waiting error={error} />

  const found = data.filter(({ name, tools }) => [name, ...tools].some((text) => contains(text, filter)))
  const kindOf = ({ source }: GroupRow) => (source === 'skill' || source === 'unclaimed' ? source : 'managed')
  return (
    <>
      <TextInput label={t('filterGroups')} value={typed} onChange={setTyped} />
      {found.length === 0 && <Note>{t('nothingFound')}</Note>}
      {(['managed', 'skill', 'unclaimed'] as const).map((kind) => {
        const rows = found.filter((row) => kindOf(row) === kind)
        return (
          rows.length > 0 && (
            <Section key={kind} title={t(`${kind}.title`)}>
              <Note>{t(`${kind}.help`, { days: editor.settings.config.reviewWindowDays })}</Note>
              <Paged items={rows}>
                {(row) => <Row key={row.id} row={row} editor={editor} filter={filter} />}
              </Paged>
            </Section>
          )
        )
      })}
    </>
  )
}
