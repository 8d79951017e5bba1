import { oneLine } from '../../../util/index.ts';

const MAX_ITEMS = 200;
const MAX_CHARS = 500;

export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
  activeForm?: string;
  phase?: string;
}

export const isOpen = ({ status }: Todo): boolean => status !== 'completed';

export const isUnderWay = ({ status }: Todo): boolean => status === 'in_progress';

export const progressOf = (todos: readonly Todo[]): string =>
  `${todos.filter((todo) => !isOpen(todo)).length} of ${todos.length} done`;

/** Each text on one line. Throws what the model must mend. */
export function tidied(todos: readonly Todo[]): Todo[] {
  if (todos.length > MAX_ITEMS) throw new Error(`A list holds at most ${MAX_ITEMS} items. Merge some.`);
  const blank = todos.findIndex(({ content }) => content.trim() === '');
  if (blank !== -1) throw new Error(`Item ${blank + 1} has no content.`);
  return todos.map(({ content, status, activeForm = '', phase = '' }) => ({
    content: oneLine(content, MAX_CHARS),
    status,
    activeForm: oneLine(activeForm, MAX_CHARS) || undefined,
    phase: oneLine(phase, MAX_CHARS) || undefined,
  }));
}
