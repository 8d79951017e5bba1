import { useState } from 'preact/hooks';
import type { Content, Outcome } from '../../../../service/client.ts';
import { foldRedraws, formatDuration, type ItemOf, plural, textOf } from '../../../../service/portable.ts';
import { Icon, type IconName } from '../icon.tsx';
import { revealed } from '../text/diff.tsx';
import { Shown } from '../text/view.tsx';

const LIVE_LINES = 12;
const FOLDED_LINES = 6;
const ICONS = ['command', 'write', 'network', 'delegate', 'read'] satisfies IconName[];
const OUTCOMES: Record<Outcome, [word: string, tone: string]> = {
  ok: ['done', 'good'],
  failed: ['failed', 'bad'],
  refused: ['refused', 'warn'],
  skipped: ['not run', 'muted'],
  interrupted: ['interrupted', 'warn'],
};

/** One call: what it is, how it is going or how it went, and what it printed or changed. */
export function Call({ call, output }: { call: ItemOf<'call'>; output: string | undefined }) {
  const { tool, summary, command, effects, decision, status: outcome, result, ms } = call;
  const [wantsOpen, setOpen] = useState<boolean>();
  if (outcome === 'ok' && result?.view?.kind === 'diff') return <Shown view={result.view} />;

  const isRunning = outcome === 'running';
  const icon = ICONS.find((name) => effects.some(({ kind }) => kind === name)) ?? 'tool';
  const isOpen = wantsOpen ?? (isRunning ? Boolean(output) : command !== undefined || outcome !== 'ok');
  const [word, tone] = isRunning ? ['running', 'accent'] : (OUTCOMES[outcome] ?? OUTCOMES.failed);
  const content = result?.message.content ?? [];
  const refusal = decision?.allowed === false ? decision.reason : undefined;
  return (
    <div class={isOpen ? 'call open' : 'call'}>
      <button type="button" class="call-head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={icon} />
        {command === undefined && <b>{tool.replace(/^mcp__(.+?)__/, '$1/')}</b>}
        <span class={command === undefined ? 'subject' : 'subject command'}>
          {revealed(command ?? (summary === tool ? '' : summary))}
        </span>
        <span class={`outcome ${tone}`}>
          {isRunning && <Icon name="active" />}
          {ms >= 1000 && <span class="muted">{formatDuration(ms)}</span>}
          {outcome === 'ok' && <Icon name="check" />}
          <span class={outcome === 'ok' ? 'unseen' : ''}>{word}</span>
        </span>
      </button>
      {isOpen && (
        <div class="call-body">
          {result?.view ? (
            <Shown view={result.view} />
          ) : (
            <Output
              text={isRunning ? (output ?? '') : (refusal ?? textOf(content, '\n'))}
              shown={isRunning ? LIVE_LINES : call.by === 'user' || wantsOpen ? Infinity : FOLDED_LINES}
            />
          )}
          <Pictures parts={content} />
        </div>
      )}
    </div>
  );
}

function Output({ text, shown }: { text: string; shown: number }) {
  const [isWhole, setWhole] = useState(false);
  const lines = foldRedraws(text).trimEnd().split('\n');
  const hidden = isWhole || lines.length <= shown + 2 ? 0 : lines.length - shown;
  return (
    <>
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show {plural(hidden, 'earlier line')}
        </button>
      )}
      {text.trim() && <pre>{lines.slice(hidden).join('\n')}</pre>}
    </>
  );
}

export const Pictures = ({ parts }: { parts: readonly (Content | { type: 'note' })[] }) => (
  <>
    {parts.map(
      (part) =>
        part.type === 'image' && (
          <img class="picture" alt="Attached" src={`data:${part.mediaType};base64,${part.data}`} />
        ),
    )}
  </>
);
