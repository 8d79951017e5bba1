import type { CardItem, Context, ServiceKey, Ui } from '../../../plugin/index.ts';

export interface Running {
  /** The id by which its caller knows it, where it has one. */
  key: string | undefined;
  /** The same, where `/tasks stop` can end it. */
  taskId?: string;
  label: string;
  depth: number;
  startedAt: number;
  doing: string;
}

/** The agents of a whole tree. */
export interface Roster {
  /** Of the session at the top. */
  ui: Ui;
  running: Set<Running>;
  ended: CardItem[];
  /** Of those that the model started one by one: how many run now, and how many since the user last spoke. */
  atOnce: number;
  inPrompt: number;
}

export const ROSTER: ServiceKey<Roster> = { name: 'agents.roster', isInherited: true };

const create = ({ ui }: Context): Roster => ({ ui, running: new Set(), ended: [], atOnce: 0, inPrompt: 0 });

export const rosterOf = (context: Context): Roster => context.service(ROSTER) ?? context.once(create);
