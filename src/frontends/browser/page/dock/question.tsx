import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Answer, Question } from '../../../../service/http/protocol.ts';
import { useAnswerText } from '../data/hooks.ts';
import { Icon, IconButton } from '../icon.tsx';
import { Approval } from './approval.tsx';
import { useOptions } from './options.tsx';

type Props<Kind = string> = { question: Extract<Question, { kind: Kind }>; answer(value: Answer): void };

export function titleOf(question: Question): string {
  if (question.kind !== 'approval') return question.title;
  return `${question.agent ? `${question.agent} · ` : ''}${question.title ?? `Allow ${question.tool}?`}`;
}

/** Takes the focus, unless someone is typing. Its field gets it only if `isExpected`, since Enter answers there. */
export function QuestionCard({ question, answer, isExpected }: Props & { isExpected: boolean }) {
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const before = document.activeElement;
    const isTyping = (before instanceof HTMLTextAreaElement || before instanceof HTMLInputElement) && before.value;
    const field =
      isExpected && question.kind !== 'approval' && box.current?.querySelector<HTMLElement>('input, textarea');
    // On a phone, a field's keyboard would cover the choices.
    const isCovered = question.kind === 'select' && matchMedia('(pointer: coarse)').matches;
    if (!isTyping) ((!isCovered && field) || box.current)?.focus();
  }, []);
  const [title, ...more] = titleOf(question).split('\n');
  return (
    <section
      class={`question ${question.kind}`}
      role="dialog"
      aria-labelledby="question-title"
      tabIndex={-1}
      ref={box}
      onKeyDown={({ key, isComposing }) => key === 'Escape' && !isComposing && answer(null)}
      // The second half of a double click would land on the next question.
      onClickCapture={(event) => event.detail > 1 && event.stopPropagation()}
    >
      <div class="question-head">
        {question.kind === 'approval' && <Icon name="shield" />}
        <h2 id="question-title">{title}</h2>
        {question.kind !== 'approval' && <IconButton icon="close" label="Dismiss" onClick={() => answer(null)} />}
      </div>
      {more.length > 0 && <p class="muted small lines">{more.join('\n')}</p>}
      {question.kind === 'approval' && <Approval question={question} answer={answer} />}
      {question.kind === 'select' && <Select question={question} answer={answer} />}
      {question.kind === 'input' && <Input question={question} answer={answer} />}
      {question.kind === 'confirm' && (
        <div class="answers">
          <button type="button" class="button primary" onClick={() => answer(true)}>
            Yes
          </button>
          <button type="button" class="button" onClick={() => answer(false)}>
            No
          </button>
        </div>
      )}
    </section>
  );
}

function Select({ question, answer }: Props<'select'>) {
  const [filter, setFilter] = useState('');
  const choices = question.choices.filter(({ label, detail = '' }) =>
    `${label} ${detail}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const { current, field, list, move } = useOptions('choices', choices, ({ value }) => answer(value));
  return (
    <>
      <input
        role="combobox"
        aria-label="Filter the choices"
        aria-expanded={current !== undefined}
        placeholder="Type to filter"
        value={filter}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        onKeyDown={(event) =>
          move(event) ||
          (event.key === 'Enter' && !event.isComposing && !event.repeat && current && answer(current.value))
        }
        {...field}
      />
      {list ?? <p class="muted small">Nothing matches.</p>}
      {current?.preview && <pre class="preview">{current.preview}</pre>}
    </>
  );
}

function Input({ question: { id, initial, isSecret, isLong }, answer }: Props<'input'>) {
  const [text, setText] = useAnswerText(id, { initial, isSecret });
  const field = {
    'aria-labelledby': 'question-title',
    autocomplete: 'off',
    value: text,
    onInput: (event: Event) => setText((event.currentTarget as HTMLInputElement).value),
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    answer(text);
  };
  return (
    <form class="answers" onSubmit={submit}>
      {isLong ? (
        <textarea rows={12} {...field} />
      ) : isSecret ? (
        <input type="password" {...field} />
      ) : (
        <input {...field} />
      )}
      <button type="submit" class="button primary">
        OK
      </button>
    </form>
  );
}
