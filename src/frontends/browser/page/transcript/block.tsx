import type { ComponentChildren } from 'preact';
import { useMemo } from 'preact/hooks';
import type { UserPart } from '../../../../service/client.ts';
import { formatDuration, receiptView, textOf } from '../../../../service/portable.ts';
import type { Block } from '../data/timeline.ts';
import { Icon } from '../icon.tsx';
import { Markdown } from '../text/markdown.tsx';
import { Shown } from '../text/view.tsx';
import { Call, Pictures } from './call.tsx';

export const BlockView = ({ block, output }: { block: Block; output?: string }) =>
  useMemo(() => <>{contentOf(block, output)}</>, [block, output]);

const boxed = (kind: string, content: ComponentChildren) =>
  content && <div class={`block ${kind}-block`}>{content}</div>;

/** The plan that a call puts up for review. */
export const planIn = (block: Block): string | false =>
  block.kind === 'call' &&
  block.tool === 'ExitPlanMode' &&
  typeof block.input.plan === 'string' &&
  block.input.plan.trim();

function contentOf(block: Block, output: string | undefined): ComponentChildren {
  switch (block.kind) {
    case 'user':
      return boxed('user', <UserMessage parts={block.parts} />);
    case 'reply':
      return boxed('reply', <Markdown text={block.text} />);
    case 'reasoning':
      return boxed('reasoning', <Reasoning text={block.text} />);
    case 'call': {
      const plan = planIn(block);
      return [boxed('call', <Call call={block} output={output} />), boxed('plan', plan && <Markdown text={plan} />)];
    }
    case 'view':
      return boxed('view', <Shown view={block.view} />);
    case 'undo':
      return boxed('aside', <p>Later turns were taken back</p>);
    case 'redo':
      return boxed('aside', <p>Those turns were brought back</p>);
    case 'ending': {
      const { error, reason, ms } = block;
      const receipt = receiptView(block.receipt);
      const took = <span>Took {formatDuration(ms)}</span>;
      return [
        boxed(reason === 'interrupted' ? 'warning' : 'complaint', error && <p>{error}</p>),
        boxed('ending', (receipt || !error) && [receipt && <Shown view={receipt} />, took]),
      ];
    }
    default:
      return boxed(block.kind, <p>{block.text}</p>);
  }
}

const UserMessage = ({ parts }: { parts: UserPart[] }) => (
  <div class="bubble">
    <h2 class="unseen">You said</h2>
    <Pictures parts={parts} />
    <p>{textOf(parts, '\n')}</p>
    {parts.map((part) => part.type === 'note' && <p class="muted small">Attached {part.path}</p>)}
  </div>
);

export const Reasoning = ({ text, isOpen }: { text: string; isOpen?: boolean }) => (
  <details class="reasoning" open={isOpen}>
    <summary>
      <Icon name="chevron" />
      Reasoning
    </summary>
    <Markdown text={text} />
  </details>
);
