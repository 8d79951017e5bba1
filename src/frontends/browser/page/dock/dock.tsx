import { useMemo } from 'preact/hooks';
import type { SessionState } from '../../../../service/http/protocol.ts';
import type { Session } from '../data/session.ts';
import { plainText } from '../text/markdown.tsx';
import { Composer } from './composer.tsx';
import { QuestionCard, titleOf } from './question.tsx';

/** What stays below the conversation. */
export function Dock({ session, state }: { session: Session; state: SessionState }) {
  const [question] = state.questions;
  const badges = Object.values(state.badges);
  const { lastAnswer } = session.timeline;
  const reply = useMemo(() => plainText(lastAnswer), [lastAnswer]);
  // A reply is read out once it is whole, not word by word.
  const spoken = question ? titleOf(question) : state.status === 'idle' ? reply : 'Working';
  return (
    <div class="dock column">
      <p class="unseen" role="status">
        {spoken}
      </p>
      {question && (
        <QuestionCard
          key={question.id}
          question={question}
          isExpected={session.expectsQuestion}
          answer={(value) => session.answer(question, value)}
        />
      )}
      {state.waiting.length > 0 && (
        <ul class="waiting" aria-label="Waiting to be sent">
          {state.waiting.map(({ text }) => (
            <li>
              <span class="tag">{session.isStopped ? 'Not sent' : 'Waiting'}</span> {text}
            </li>
          ))}
        </ul>
      )}
      {badges.length > 0 && (
        <ul class="badges" aria-label="Badges">
          {badges.map((text) => (
            <li class="tag accent">{text}</li>
          ))}
        </ul>
      )}
      <Composer session={session} state={state} />
    </div>
  );
}
