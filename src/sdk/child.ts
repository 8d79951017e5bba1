import type { ChildOptions, TurnResult } from '../core/extension.ts';
import { toContent } from '../core/messages.ts';
import { SessionJournal } from '../session/journal.ts';
import { newHeader, SessionLog } from '../session/log.ts';
import { childLogPath } from '../session/store.ts';
import { Agent } from './agent.ts';
import { Tally } from './tally.ts';
import { runQueuedTurns } from './turn.ts';

const MAX_DEPTH = 3;

/** Runs one prompt in a session of its own. What it spends and warns of is passed up as it happens. */
export async function runChild(parent: Agent, options: ChildOptions): Promise<TurnResult> {
  if (parent.context.depth >= MAX_DEPTH) throw new Error(`Child sessions can be nested only ${MAX_DEPTH} deep.`);
  const { runtime, journal: above } = parent;
  const header = { ...newHeader(runtime.places.cwd), parent: above.log.header.id };
  const journal = new SessionJournal(new SessionLog(header, above.log.path && childLogPath(above.log.path, header.id)));
  journal.subscribe((event) => {
    if ((event.type === 'assistant' || event.type === 'spend') && event.spend)
      above.append({ type: 'spend', spend: event.spend });
    else if (event.type === 'warning') above.emit(event);
  });

  const child = new Agent({
    runtime,
    journal,
    parent,
    type: options.type,
    model: (options.model === 'small' && runtime.lineup.small) || parent.requests.current,
    mayUse: (name) => parent.mayUse(name) && (options.tools?.includes(name) ?? true),
    instructions: options.systemPrompt === undefined ? parent.instructions : { system: options.systemPrompt },
    limits: { maxTurns: options.maxTurns },
  });
  child.signal = options.signal ? AbortSignal.any([parent.signal, options.signal]) : parent.signal;
  child.queuedTurns.push(toContent(options.prompt));
  const tally = new Tally(journal);
  try {
    if (options.terms) await child.context.applyTerms(options.terms);
    return tally.close(await runQueuedTurns(child));
  } finally {
    await child.hooks.run('close', undefined);
    journal.log.close();
  }
}
