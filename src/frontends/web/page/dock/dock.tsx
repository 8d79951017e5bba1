import type { SessionState } from '../../protocol.ts';
import type { Session } from '../data/session.ts';
import { Composer } from './composer.tsx';
import { QuestionCard, titleOf } from './question.tsx';

/** What stays below the conversation. */
export function Dock({ session, state }: { session: Session; state: SessionState }) {
  const [question] = state.questions;
  const badges = Object.values(state.badges);
  // A reply is read out once it is whole, not word by word.
  const spoken = question ? titleOf(question) : state.status === 'idle' ? session.timeline.lastAnswer : 'Working';
  return (
    <div class="dock column">
      <p class="unseen" role="status">
        {spoken}
      </p>
      {question && (
        <QuestionCard key={question.id} question={question} answer={(value) => session.answer(question.id, value)} />
      )}
      {state.waiting.length > 0 && (
        <ul class="waiting" aria-label="Waiting to be sent">
          {state.waiting.map((text) => (
            <li>
              <span class="tag">Waiting</span> {text}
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
