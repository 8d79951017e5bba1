import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { SessionState } from '../../../../service/http/protocol.ts';
import { textOf } from '../../../../service/portable.ts';
import type { Session } from '../data/session.ts';
import { type Block, keyOf } from '../data/timeline.ts';
import { Icon, IconButton } from '../icon.tsx';
import { Markdown } from '../text/markdown.tsx';
import { BlockView, planIn, Reasoning } from './block.tsx';

/** A long session opens at its end, and the rest is drawn on request. */
const FIRST_BLOCKS = 40;
const MORE_BLOCKS = 200;
const NEAR_END_PIXELS = 40;

export function Transcript({ session, state, folder }: { session: Session; state: SessionState; folder: string }) {
  const { blocks } = session.timeline;
  const { reply, outputs } = session.partials;
  const [wanted, setWanted] = useState(Math.max(0, blocks.length - FIRST_BLOCKS));
  // An undo can take away all that was in sight.
  const first = Math.max(0, Math.min(wanted, blocks.length - FIRST_BLOCKS));
  const { box, isAtEnd, toEnd, onScroll, keepPlace } = useScrolling();
  const prompt = blocks.findLast(({ kind }) => kind === 'user' || kind === 'echo');
  useLayoutEffect(toEnd, [prompt]);
  const showMore = (): void => {
    keepPlace();
    setWanted(first - MORE_BLOCKS);
  };
  return (
    <div class="stage">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section class="transcript" aria-label="Conversation" tabIndex={0} ref={box} onScroll={onScroll}>
        <div class="column">
          {first > 0 && (
            <button type="button" class="button earlier" onClick={showMore}>
              Show earlier messages
            </button>
          )}
          {blocks.every(({ kind }) => kind === 'warning') && state.status === 'idle' && <Welcome folder={folder} />}
          {withoutRepeats(blocks.slice(first)).map((block) => (
            <BlockView
              key={keyOf(block)}
              block={session.isStopped ? halted(block) : block}
              output={block.kind === 'call' ? outputs[block.callId] : ''}
            />
          ))}
          {reply.reasoning && (
            <div class="block">
              <Reasoning text={reply.reasoning} isOpen={!reply.text} />
            </div>
          )}
          {reply.text && (
            <div class="block reply-block" aria-busy={!session.isStopped}>
              <Markdown text={reply.text} />
            </div>
          )}
          {state.status === 'working' && (
            <p class="block activity">
              <Icon name="active" />
              {state.activity || 'Working'}
            </p>
          )}
        </div>
      </section>
      {!isAtEnd && <IconButton class="to-end" icon="down" label="Go to the end" onClick={toEnd} />}
    </div>
  );
}

const halted = (block: Block): Block =>
  block.kind === 'call' && block.status === 'running' ? { ...block, status: 'interrupted' } : block;

/** These are shown once: a command that is sent on to the model as typed, a plan that is put up for review, and a turn's time. */
const withoutRepeats = (blocks: Block[]): Block[] =>
  blocks.filter((block, at) => {
    const [before, next] = [blocks[at - 1], blocks[at + 1]];
    if (block.kind === 'view') return !(block.view.kind === 'markdown' && before && block.view.text === planIn(before));
    if (block.kind === 'ending') return before?.kind !== 'ending' || block.error || block.receipt;
    return !(block.kind === 'echo' && next?.kind === 'user' && textOf(next.parts) === block.text);
  });

const Welcome = ({ folder }: { folder: string }) => (
  <div class="welcome">
    <img src="icon.svg" alt="" />
    <h2>What shall we do{folder && ` in ${folder}`}?</h2>
    <p>
      Type <kbd>/</kbd> for commands, <kbd>@path</kbd> to attach a file, or <kbd>!</kbd> to run a command yourself.
    </p>
  </div>
);

/** Stays at the end as it grows, until the reader scrolls up. */
function useScrolling() {
  const box = useRef<HTMLElement>(null);
  const [isAtEnd, setAtEnd] = useState(true);
  const [place] = useState({ follows: true, top: 0, fromEnd: 0 });
  const toEnd = (): void => {
    place.follows = true;
    box.current?.scrollTo({ top: box.current.scrollHeight });
  };
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      if (place.fromEnd) element.scrollTop = element.scrollHeight - place.fromEnd;
      else if (place.follows) toEnd();
      place.fromEnd = 0;
    });
    for (const target of [element, ...element.children]) observer.observe(target);
    return () => observer.disconnect();
  }, []);
  return {
    box,
    isAtEnd,
    toEnd,
    keepPlace(): void {
      place.fromEnd = box.current ? box.current.scrollHeight - box.current.scrollTop : 0;
    },
    onScroll(): void {
      const { scrollTop, scrollHeight, clientHeight } = box.current as HTMLElement;
      place.follows =
        scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS || (place.follows && scrollTop >= place.top);
      place.top = scrollTop;
      setAtEnd(place.follows);
    },
  };
}
