import type { SessionConfigOption, SessionModeState, SessionUpdate } from '@agentclientprotocol/sdk';
import {
  type ClientSession,
  EFFORTS,
  PERMISSION_MODES,
  type PermissionMode,
  type SessionEvent,
  totalSpend,
} from '../../service/client.ts';
import { UsageError, within } from '../../util/index.ts';
import type { Editor } from './editor.ts';

/** A server that is slow to list its models does not hold up the session for longer. */
const LISTING_LIMIT_MS = 2000;
const NO_EFFORT = 'default';

const MODES: Record<PermissionMode, { name: string; description: string }> = {
  default: { name: 'Ask', description: 'Edits and commands ask first' },
  acceptEdits: { name: 'Accept edits', description: 'Edits run, and commands run in the sandbox' },
  auto: { name: 'Auto', description: 'As Accept edits, and the small model judges the rest' },
  plan: { name: 'Plan', description: 'Nothing is changed until you approve a plan' },
  dontAsk: { name: 'Never ask', description: 'Whatever would ask is refused' },
  bypassPermissions: { name: 'Bypass', description: 'Everything runs without asking, but for deny rules' },
};

/** What an editor shows around the conversation: mode, model, effort, commands, and how full the window is. */
export class Choices {
  readonly #session: ClientSession;
  readonly #editor: Editor;
  readonly #running: () => Promise<unknown>;
  /** The latest update of each kind, so that only changes are sent. */
  readonly #told = new Map<string, string>();
  #models: string[] = [];

  constructor(session: ClientSession, editor: Editor, running: () => Promise<unknown>) {
    this.#session = session;
    this.#editor = editor;
    this.#running = running;
  }

  async findModels(): Promise<void> {
    const listing = this.#session.control.knownModels().then((known) => {
      this.#models = Object.keys(known);
    });
    await within(LISTING_LIMIT_MS, listing).catch(() => {});
  }

  /** The mode is there twice, since editors that predate `configOptions` know only `modes`. */
  state(): { modes: SessionModeState; configOptions: SessionConfigOption[] } {
    const { context, control } = this.#session;
    const { mode, model } = context;
    const { effort = NO_EFFORT } = control;
    const modes = control.modes.map((value) => ({ value, ...MODES[value] }));
    const efforts = model.info?.reasoning === 'none' ? [] : (model.info?.efforts ?? EFFORTS);
    const among = (currentValue: string, values: readonly string[]) => ({
      type: 'select' as const,
      currentValue,
      options: Array.from(new Set([...values, currentValue]), (value) => ({ value, name: value })),
    });
    return {
      modes: { currentModeId: mode, availableModes: modes.map(({ value, ...rest }) => ({ id: value, ...rest })) },
      configOptions: [
        { id: 'mode', name: 'Mode', category: 'mode', type: 'select', currentValue: mode, options: modes },
        { id: 'model', name: 'Model', category: 'model', ...among(model.id, this.#models) },
        { id: 'effort', name: 'Effort', category: 'thought_level', ...among(effort, [NO_EFFORT, ...efforts]) },
      ],
    };
  }

  async set(id: string, value: string): Promise<void> {
    const { control } = this.#session;
    const oneOf = <T extends string>(values: readonly T[]): T => {
      const found = values.find((known) => known === value);
      if (!found) throw new UsageError(`The ${id} must be one of ${values.join(', ')}.`);
      return found;
    };
    if (id === 'mode') control.setMode(oneOf(PERMISSION_MODES));
    else if (id === 'effort') control.setEffort(value === NO_EFFORT ? undefined : oneOf(EFFORTS));
    else if (id === 'model') {
      // A turn ends on the model that it began with.
      await this.#running().catch(() => {});
      await control.setModel(value);
    } else throw new UsageError(`There is no option "${id}". There are mode, model and effort.`);
  }

  onEvent(event: SessionEvent): void {
    const { context, control } = this.#session;
    // A choice is logged just before it takes effect.
    if (event.type === 'mode' || event.type === 'model' || event.type === 'effort')
      queueMicrotask(() => this.announce());
    const size = context.model.info?.contextWindow;
    if (!size || (event.type !== 'replace' && (event.type !== 'assistant' || !event.spend))) return;
    const { costUsd } = totalSpend(control.spend());
    const cost = costUsd === undefined ? undefined : { amount: costUsd, currency: 'USD' };
    this.#tell({ sessionUpdate: 'usage_update', used: this.#session.contextTokens, size, cost });
  }

  announce(): void {
    const { modes, configOptions } = this.state();
    const availableCommands = this.#session.context.catalogue.commands().map(({ name, description, argumentHint }) => ({
      name,
      description,
      input: argumentHint ? { hint: argumentHint } : undefined,
    }));
    this.#tell({ sessionUpdate: 'current_mode_update', currentModeId: modes.currentModeId });
    this.#tell({ sessionUpdate: 'config_option_update', configOptions });
    this.#tell({ sessionUpdate: 'available_commands_update', availableCommands });
  }

  #tell(update: SessionUpdate): void {
    const text = JSON.stringify(update);
    if (this.#told.get(update.sessionUpdate) !== text) void this.#editor.update(update);
    this.#told.set(update.sessionUpdate, text);
  }
}
