import type { Context, Entry, NotePart } from '../../../plugin/index.ts';
import { displayPath, oneLine } from '../../../util/index.ts';

const HEADINGS = { changed: 'Files changed:', read: 'Files read:', actions: 'Latest actions:' };
const LIMITS = { changed: 60, read: 30, actions: 20 };

type Section = keyof typeof HEADINGS;

/** What was done in `entries`, from the log and not from any model's memory. It takes in an earlier ledger among them. */
export function ledgerOf(entries: readonly Entry[], context: Context): string {
  const parts = entries.flatMap(({ message }) => [...message.content]);
  const earlier = parts.findLast((part): part is NotePart => part.type === 'note' && part.kind === 'ledger');
  const inherited = (section: Section): string[] => {
    const block = earlier?.text.split('\n\n').find((text) => text.startsWith(HEADINGS[section]));
    return block?.split('\n').slice(1) ?? [];
  };
  const lines = { changed: inherited('changed'), read: inherited('read'), actions: inherited('actions') };

  const wanted = new Set(parts.flatMap((part) => (part.type === 'call' ? part.id : [])));
  const events = context.log.events();
  const outcomes = new Map(
    events.flatMap((event) => (event.type === 'result' ? [[event.message.callId, event.outcome]] : [])),
  );
  for (const event of events) {
    if (event.type !== 'call' || !wanted.has(event.callId)) continue;
    const outcome = outcomes.get(event.callId);
    lines.actions.push(`${event.tool} ${oneLine(event.summary, 160)}: ${outcome}`);
    for (const effect of outcome === 'ok' ? event.effects : []) {
      if ('path' in effect)
        lines[effect.kind === 'write' ? 'changed' : 'read'].push(oneLine(displayPath(effect.path, context.cwd)));
    }
  }
  const latest = (section: Section): string[] =>
    (section === 'actions' ? lines[section] : [...new Set(lines[section].toReversed())].reverse()).slice(
      -LIMITS[section],
    );
  return (Object.keys(HEADINGS) as Section[])
    .flatMap((section) => (lines[section].length > 0 ? [HEADINGS[section], ...latest(section)].join('\n') : []))
    .join('\n\n');
}
