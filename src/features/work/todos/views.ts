import type { Card, Tone, View } from '../../../plugin/index.ts';
import { isOpen, isUnderWay, progressOf, type Todo } from './todo.ts';

/** With its heading and its count of the rest, the panel stays within its ten rows. */
const PANEL_LINES = 7;

type Line = [text: string, tone?: Tone];

const LOOKS: Record<Todo['status'], Line> = { completed: ['✓', 'muted'], in_progress: ['▸', 'accent'], pending: ['○'] };

const viewOf = (lines: Line[], isClipped?: boolean): View => ({
  kind: 'text',
  isClipped,
  text: lines.map(([text]) => text).join('\n'),
  tones: lines.map(([, tone]) => tone),
});

/** A phase is named above its first item. */
function linesOf(todos: readonly Todo[], indent = '  '): Line[] {
  return todos.flatMap(({ content, status, phase }, at) => {
    const [mark, tone] = LOOKS[status];
    const item: Line = [`${indent}${mark} ${content}`, tone];
    return phase && phase !== todos[at - 1]?.phase ? [[phase, 'muted'], item] : [item];
  });
}

export const wholeList = (todos: readonly Todo[]): View => viewOf([[`Todos: ${progressOf(todos)}`], ...linesOf(todos)]);

/** The items that a write adds, or whose status it changes. */
export function changesBetween(before: readonly Todo[], after: readonly Todo[]): View | undefined {
  const changed = after.filter(
    (todo) => !before.some((old) => old.content === todo.content && old.status === todo.status),
  );
  return changed.length > 0 ? viewOf(linesOf(changed, '')) : undefined;
}

const CARD_STATUS = { completed: 'done', in_progress: 'active', pending: 'pending' } as const;

export const cardOf = (todos: readonly Todo[]): Card => ({
  title: 'Todos',
  status: { text: progressOf(todos), tone: todos.some(isOpen) ? 'muted' : 'good' },
  items: todos.map(({ content, status, phase }) => ({ text: content, status: CARD_STATUS[status], group: phase })),
});

/** The part of the list around the current item, or one line when all is done. */
export function panelOf(todos: readonly Todo[]): View {
  const current = todos.find(isUnderWay) ?? todos.find(isOpen);
  if (!current) return viewOf([[`✓ Todos: ${progressOf(todos)}`, 'good']]);
  const fits = (from: number, to: number): boolean => linesOf(todos.slice(from, to)).length <= PANEL_LINES;
  const at = todos.indexOf(current);
  let [start, end] = [Math.max(0, at - 1), at + 1];
  while (end < todos.length && fits(start, end + 1)) end += 1;
  while (start > 0 && fits(start - 1, end)) start -= 1;
  const rest: Line[] = end < todos.length ? [[`  … ${todos.length - end} more (/todos)`, 'muted']] : [];
  return viewOf([[`Todos: ${progressOf(todos)}`, 'muted'], ...linesOf(todos.slice(start, end)), ...rest], true);
}
