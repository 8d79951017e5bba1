import { type AgentReport, agentsOf, type Context, textOf } from '../../../plugin/index.ts';
import { displayPath, headOf, messageOf, oneAtATime, oneLine } from '../../../util/index.ts';
import type { ItemOutcome, ItemRunner, Plan, RunSignals, WorkItem } from './work.ts';

const MAX_REPORT_CHARS = 4000;
const MAX_WRITTEN = 100;
const THROTTLING = [429, 503, 529];
const GAVE_UP = /^\W*FAILED\b\W*/;
const BRIEFING =
  'This is one item of a batch, and other agents do the rest. If you cannot do it, begin your report with FAILED.';
const AGAIN = 'You were stopped, or failed. See how the work stands, repeat nothing that took effect, and finish it.';

/** Runs each item in a subagent of this session. */
export class LocalRunner implements ItemRunner {
  readonly #plan: Plan;
  readonly #context: Context;
  /** Each patch must be tried against what the one before has left. */
  readonly #inTurn = oneAtATime();

  constructor(plan: Plan, context: Context) {
    this.#plan = plan;
    this.#context = context;
  }

  async run({ key, item, prompt }: WorkItem, { signal, onThrottled }: RunSignals): Promise<ItemOutcome | undefined> {
    const context = this.#context;
    const { type, inWorktree } = this.#plan;
    try {
      const report = await agentsOf(context).run(
        {
          key,
          type,
          inWorktree,
          signal,
          description: item,
          prompt: `${prompt}\n\n${BRIEFING}`,
          promptIfResumed: AGAIN,
          onEvent(event) {
            if (event.type === 'retry' && THROTTLING.includes(event.status ?? 0)) onThrottled(event.delayMs);
          },
        },
        context,
      );
      const isCutOff = report.reason === 'interrupted' || (report.reason !== 'done' && context.turns.limitReached());
      return isCutOff ? undefined : await this.#settle(report);
    } catch (error) {
      return signal.aborted ? undefined : { status: 'failed', report: '', fault: messageOf(error), isOutage: true };
    }
  }

  async #settle({ reason, error, text, refusals, written, changes }: AgentReport): Promise<ItemOutcome | undefined> {
    const { cwd } = this.#context;
    const outcome: ItemOutcome = {
      status: 'done',
      report: text.length > MAX_REPORT_CHARS ? `${headOf(text, MAX_REPORT_CHARS)}…` : text,
      refusal: refusals.at(-1),
      written: written.length > 0 ? written.slice(0, MAX_WRITTEN).map((path) => displayPath(path, cwd)) : undefined,
    };
    const kept = changes ? ` Its changes are kept in ${displayPath(changes.path, cwd)}` : '';
    if (reason !== 'done')
      return { ...outcome, status: 'failed', fault: `${error}${kept}`, isOutage: reason === 'error' };
    if (GAVE_UP.test(text))
      return { ...outcome, status: 'failed', report: outcome.report.replace(GAVE_UP, ''), fault: `It gave up.${kept}` };
    if (!changes) return outcome;

    const applying = this.#inTurn(() =>
      this.#context.callTool('ApplyChanges', { name: changes.name, abort_on_conflict: true }),
    );
    const { outcome: applied, message } = await applying;
    if (applied === 'ok') return outcome;
    if (applied === 'skipped' || applied === 'interrupted') return undefined;
    const fault = applied === 'refused' ? `Applying them was refused.${kept}` : oneLine(textOf(message.content), 1000);
    return { ...outcome, status: 'unapplied', fault };
  }
}
