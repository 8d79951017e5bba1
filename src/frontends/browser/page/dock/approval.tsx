import type { Answer, ApprovalQuestion } from '../../../../service/http/protocol.ts';
import { useAnswerText } from '../data/hooks.ts';
import { revealed } from '../text/diff.tsx';
import { Scroller } from '../text/scroller.tsx';
import { Shown } from '../text/view.tsx';

interface Props {
  question: ApprovalQuestion & { id: string };
  answer(value: Answer): void;
}

export function Approval({ question, answer }: Props) {
  const { reason, always, commands, details, preview } = question;
  const [why, setWhy] = useAnswerText(question.id);
  const deny = (event: Event): void => {
    event.preventDefault();
    answer({ allow: false, reason: why.trim() || undefined });
  };
  return (
    <>
      <p class="muted small">It needs approval because {reason}.</p>
      <Scroller label="What it would do">
        {commands.map((command) => (
          <pre class="proposed command">{revealed(command)}</pre>
        ))}
        {details.length > 0 && <pre class="proposed">{revealed(details.join('\n'))}</pre>}
        {preview && commands.length === 0 && <Shown view={preview} isWhole />}
      </Scroller>
      <form class="answers" onSubmit={deny}>
        <button type="button" class="button primary" onClick={() => answer({ allow: true })}>
          Allow
        </button>
        <button type="submit" class="button">
          Deny
        </button>
        <input
          aria-label="Why not"
          placeholder="Why not? (optional)"
          value={why}
          onInput={({ currentTarget }) => setWhy(currentTarget.value)}
        />
      </form>
      {always.length > 0 && (
        <div class="answers">
          {always.map((label, at) => (
            <button type="button" class="button quiet" onClick={() => answer({ allow: true, always: at })}>
              Always: {revealed(label)}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
