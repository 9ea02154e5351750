import type { SessionBrief } from '../sessions.ts'
import { POLL_MS, useQuery } from './api.ts'
import { Fold, Note, Paged, Tag, Waiting } from './parts.tsx'
import { SessionView } from './session.tsx'
import { useText } from './text.ts'

/** What is unusual about a session, in words and not by colour alone. */
export function Marks({ brief: { task, cut, manual, failed } }: { brief: SessionBrief }) {
  const t = useText()
  return (
    <>
      {task && <Tag tone="info">{t('task.named', { name: task.goal || task.groups.join(', ') })}</Tag>}
      {cut && <Tag tone="warn">{t('cut')}</Tag>}
      {manual && <Tag>{t('manual')}</Tag>}
      {failed && <Tag tone="error">{t('failed')}</Tag>}
    </>
  )
}

export function Sessions() {
  const t = useText()
  const { data, error, reload } = useQuery('sessions', {}, { everyMs: POLL_MS })
  if (!data) return <Waiting error={error} />
  return (
    <>
      <Note>{t(data.length > 0 ? 'sessions.help' : 'sessions.none')}</Note>
      <Paged items={data}>
        {(brief) => (
          <Fold
            key={brief.session}
            startsOpen={data.length === 1}
            title={
              <>
                <bdi>{brief.title ?? t('untitled')}</bdi>
                {brief.subagent && <Tag>{t('subagent')}</Tag>}
                <Marks brief={brief} />
              </>
            }
            detail={`${brief.tools.onTable}/${brief.tools.all} · ${brief.session}`}
          >
            <SessionView session={brief.session} onChange={reload} />
          </Fold>
        )}
      </Paged>
    </>
  )
}
