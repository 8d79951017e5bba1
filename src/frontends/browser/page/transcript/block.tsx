import { useMemo } from 'preact/hooks';
import type { UserPart } from '../../../../service/client.ts';
import { formatDuration, textOf } from '../../../../service/portable.ts';
import type { Block } from '../data/timeline.ts';
import { Icon } from '../icon.tsx';
import { Markdown } from '../text/markdown.tsx';
import { Shown } from '../text/view.tsx';
import { Call, Pictures } from './call.tsx';

export const BlockView = ({ block, output }: { block: Block; output?: string }) =>
  useMemo(() => <div class={`block ${block.kind}-block`}>{contentOf(block, output)}</div>, [block, output]);

function contentOf(block: Block, output: string | undefined) {
  switch (block.kind) {
    case 'user':
      return <UserMessage parts={block.parts} />;
    case 'reply':
    case 'plan':
      return <Markdown text={block.text} />;
    case 'reasoning':
      return <Reasoning text={block.text} />;
    case 'call':
      return <Call block={block} output={output} />;
    case 'view':
      return <Shown view={block.view} />;
    case 'ending':
      return (
        <>
          {block.receipt && <Shown view={block.receipt} />}
          <span>Took {formatDuration(block.ms)}</span>
        </>
      );
    default:
      return <p>{block.text}</p>;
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
