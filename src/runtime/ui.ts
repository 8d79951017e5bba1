import type { Journal } from '../core/events.ts';
import type { Questions, Ui } from '../core/ui.ts';
import { unlessAborted } from '../util/index.ts';

/** What extensions say becomes events; what they ask goes to the front end's questions, if it has any. */
export function createUi(
  journal: Journal,
  questions: Questions | undefined,
  currentSignal: () => AbortSignal,
  warned: Set<string>,
): Ui {
  const ask = async <T>(put: (questions: Questions, signal: AbortSignal) => Promise<T>): Promise<T | undefined> => {
    const signal = currentSignal();
    return questions && unlessAborted(put(questions, signal), signal);
  };
  return {
    interactive: questions !== undefined && !questions.isUnattended,
    show: (view) =>
      journal.emit({ type: 'show', view: typeof view === 'string' ? { kind: 'text', text: view } : view }),
    warn: (text) => journal.emit({ type: 'warning', text }),
    warnOnce: (text) => warnOnce(text, journal, warned),
    progress: (text) => journal.emit({ type: 'progress', text }),
    doing: (text) => journal.emit({ type: 'doing', text }),
    badge: (id, text) => journal.emit({ type: 'badge', id, text }),
    panel: (id, view) => journal.emit({ type: 'panel', id, view }),
    card: (id, card) => journal.emit({ type: 'card', id, card }),
    select: (title, choices) => ask((asker, signal) => asker.select(title, choices, signal)),
    handOver: (call) => ask(async (asker, signal) => asker.handOver?.(call, signal)),
    confirm: async (question) => (await ask((asker, signal) => asker.confirm(question, signal))) === true,
    input: (title, options = {}) =>
      ask((asker, signal) =>
        asker.input(title, options, options.until ? AbortSignal.any([signal, options.until]) : signal),
      ),
  };
}

export function warnOnce(text: string, journal: Journal, warned: Set<string>): void {
  if (!warned.has(text)) journal.emit({ type: 'warning', text });
  warned.add(text);
}
