import type { Action, Context } from '../../../plugin/index.ts';
import { TODOS } from '../shared/services.ts';
import { isOpen, isUnderWay, progressOf, type Todo, tidied } from './todo.ts';
import { cardOf, changesBetween, panelOf, wholeList } from './views.ts';

const RECORD = 'todos';
const VERSION = 1;

interface Write {
  version: number;
  todos: Todo[];
  /** The sequence number of the reply that made the call. Absent when an extension made it. */
  reply?: number;
}

/** One session's list: what is stored, what people are shown, and what the model is told again. */
export class TodoList {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    context.provide(TODOS, { unfinished: () => this.#todos.filter(isOpen).map(({ content }) => content) });
    let drawn = this.#latest;
    context.log.subscribe(({ type }) => {
      if ((type !== 'record' && type !== 'replace') || this.#latest === drawn) return;
      drawn = this.#latest;
      this.draw(type === 'record');
    });
  }

  get #latest(): Write | undefined {
    return (this.#context.log.standing(RECORD, 'conversation') as Write[]).findLast(
      ({ version }) => version === VERSION,
    );
  }

  get #todos(): Todo[] {
    return this.#latest?.todos ?? [];
  }

  prepare(given: readonly Todo[], isAside: boolean): Action {
    const context = this.#context;
    const todos = tidied(given);
    return {
      summary: todos.length > 0 ? progressOf(todos) : 'cleared',
      effects: [{ kind: 'session' }],
      run: () => {
        const view = changesBetween(this.#todos, todos);
        const reply = context.history().findLast(({ message }) => message.role === 'assistant')?.seq;
        context.record(RECORD, { version: VERSION, todos, reply: isAside ? undefined : reply } satisfies Write);
        return { content: 'Saved.', view };
      },
    };
  }

  show(): void {
    this.#context.ui.show(this.#todos.length > 0 ? wholeList(this.#todos) : 'There are no todos.');
  }

  /** A finished list is shown only when it has just been finished. */
  draw(isNews = false): void {
    const { ui, depth } = this.#context;
    if (depth > 0) return;
    const current = this.#todos.find(isUnderWay);
    const isShown = isNews ? this.#todos.length > 0 : this.#todos.some(isOpen);
    ui.panel(RECORD, isShown ? panelOf(this.#todos) : undefined);
    ui.card(RECORD, this.#todos.length > 0 ? cardOf(this.#todos) : undefined);
    ui.doing(current?.activeForm ?? current?.content);
  }

  /** A finished list leaves the screen with the user's next message. */
  startTurn(hasPrompt: boolean): void {
    if (hasPrompt && this.#context.depth === 0 && !this.#todos.some(isOpen)) this.#context.ui.panel(RECORD, undefined);
    this.keepInSight();
  }

  /** The model is told an unfinished list only once its own call has dropped out of the history. */
  keepInSight(): void {
    const { todos = [], reply } = this.#latest ?? {};
    const isInSight = this.#context.history().some(({ seq, message }) => seq === reply && message.role === 'assistant');
    const lines = todos.map(
      ({ content, status, phase }) => `- [${status}] ${content}${phase ? ` (phase: ${phase})` : ''}`,
    );
    const isDue = !isInSight && todos.some(isOpen);
    this.#context.pin(RECORD, isDue ? `Your todo list, as TodoWrite last set it:\n${lines.join('\n')}` : undefined);
  }
}

const create = (context: Context): TodoList => new TodoList(context);

export const todoListOf = (context: Context): TodoList => context.once(create);
