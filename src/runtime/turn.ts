import { CallRun, NOT_RUN, OUTCOME_UNKNOWN } from '../core/call.ts';
import type { Ending, Receipt, TurnResult } from '../core/events.ts';
import { runLoop } from '../core/loop.ts';
import { excessOf, textsIn } from '../core/message-size.ts';
import { isContent, toContent, type UserPart } from '../core/messages.ts';
import type { ModelRequest } from '../core/model.ts';
import { schedule } from '../core/scheduler.ts';
import type { SessionJournal } from '../session/journal.ts';
import { mend } from '../session/mend.ts';
import { Projection } from '../session/project.ts';
import { RECEIPTS } from '../session/receipt.ts';
import { messageOf } from '../util/index.ts';
import type { Agent, QueuedTurn } from './agent.ts';
import { pinSessionFacts, renewEpoch } from './epoch.ts';
import { Tally } from './tally.ts';

/** How many turns extensions may add to one prompt. */
const MAX_QUEUED_TURNS = 1000;

export const INTERRUPTED: Ending = { reason: 'interrupted', error: 'Interrupted.' };

/** The reason of an abort that is not the user's doing. */
export class Cutoff extends Error {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.error);
    this.ending = ending;
  }
}

export function endingFor(error: unknown, signal: AbortSignal): Ending {
  if (signal.reason instanceof Cutoff) return signal.reason.ending;
  return signal.aborted ? INTERRUPTED : { reason: 'error', error: messageOf(error) };
}

/** Runs the queued turns, and those that they queue or that late steering calls for, until one does not end well. */
export async function runQueuedTurns(agent: Agent): Promise<Ending> {
  let ending: Ending = { reason: 'done' };
  const isMoreToDo = async (count: number): Promise<boolean> =>
    agent.queuedTurns.length > 0 || (count > 0 && agent.inbox.screenSteering());
  for (let count = 0; ending.reason === 'done' && (await isMoreToDo(count)); count += 1) {
    ending =
      count < MAX_QUEUED_TURNS
        ? await runTurn(agent, agent.queuedTurns.shift() ?? { prompt: [] })
        : { reason: 'stuck', error: `Stopped: extensions added ${MAX_QUEUED_TURNS} turns to one prompt.` };
  }
  return ending;
}

async function runTurn(agent: Agent, queued: QueuedTurn): Promise<Ending> {
  const { journal, hooks, signal } = agent;
  const started = Date.now();
  const tally = new Tally(journal);
  agent.requestedEnding = undefined;
  journal.emit({ type: 'turn_start' });

  let ending = await converse(agent, queued).catch((error: unknown) => endingFor(error, signal));
  agent.requests.endFallback();
  agent.endOverrides();
  const receipt = await receiptOf(agent);
  try {
    answerOpenCalls(journal);
    journal.append({ type: 'turn_end', ms: Date.now() - started, ...ending, ...(receipt && { receipt }) });
    journal.log.sync();
  } catch (error) {
    ending = { reason: 'error', error: messageOf(error) };
  }
  const result: TurnResult = tally.close(ending);
  await hooks.run('afterTurn', result);
  return ending;
}

async function receiptOf({ context }: Agent): Promise<Receipt | undefined> {
  try {
    return await context.service(RECEIPTS)?.close();
  } catch (error) {
    return void context.ui.warn(`This turn has no receipt: ${messageOf(error)}`);
  }
}

async function converse(agent: Agent, { prompt, work }: QueuedTurn): Promise<Ending> {
  const { journal, hooks, inbox, budget, requests, signal } = agent;
  agent.scratch.make();
  answerOpenCalls(journal);
  if (journal.state.lastEnding === 'interrupted') inbox.note('interrupted', 'The user interrupted your last turn.');
  let refusal: Ending | undefined;
  try {
    await requests.main.prepare?.(agent.context.ui, signal);
    await agent.start();
    await inbox.screenSteering();
    await renewEpoch(agent);
    pinSessionFacts(agent);
    await hooks.run('beforeTurn', { prompt: prompt.filter(isContent) });
    refusal = work ? undefined : refusalOf(prompt, agent);
  } finally {
    // Unless it is refused, the prompt is kept even if the turn gets no further.
    if (!refusal) inbox.deliver(journal.state.untoldPins(), prompt);
  }
  if (refusal) return refusal;
  // What the work has to tell the model is logged at once, since no request follows.
  if (work) return (await work().finally(() => inbox.deliver([]))) ?? { reason: 'done' };
  return runLoop({
    signal,
    hooks,
    inbox,
    budget,
    requestedEnding: () => agent.requestedEnding,
    project: projector(agent),
    stream: (request) => requests.stream(request, signal),
    runCalls: (calls) => schedule(calls.map((call) => new CallRun(call, agent))),
  });
}

/** Only now are the pins known, and the window of a model on the user's own server. */
function refusalOf(prompt: readonly UserPart[], { requestedEnding, journal, requests }: Agent): Ending | undefined {
  if (requestedEnding?.reason === 'error') return requestedEnding;
  const excess = excessOf([...journal.state.pins.values(), ...textsIn(prompt)], requests.current);
  if (!excess) return undefined;
  return {
    reason: 'error',
    error: `Your message is too long together with the instructions, and was not sent: ${excess}.`,
  };
}

/** What a turn appends is sound already, so the history is mended only at its start and after each rewrite. */
function projector(agent: Agent): () => ModelRequest {
  const { journal, inbox, requests } = agent;
  const { state, log } = journal;
  let projection: Projection | undefined;
  let toldOffers: number | undefined;
  return () => {
    if (toldOffers !== agent.runtime.offers.version) pinSessionFacts(agent);
    toldOffers = agent.runtime.offers.version;
    inbox.deliver(state.untoldPins());
    if (projection?.history !== state.history || projection.model !== requests.current) {
      const mending = mend(state.history);
      if (mending) journal.append({ type: 'replace', ...mending });
      projection = new Projection(state.history, requests.current);
    }
    return {
      system: state.epoch?.system ?? '',
      tools: state.epoch?.tools ?? [],
      messages: projection.messages(),
      effort: agent.effort,
      cacheKey: log.header.root ?? log.header.id,
    };
  };
}

/**
 * Even after a crash, the log tells a call that had started from one that had not. An extension's own call may run beside
 * turns, so it is answered only `withAsides`, when a session opens.
 */
export function answerOpenCalls(journal: SessionJournal, { withAsides = false } = {}): void {
  const { running } = journal.state;
  const asked = new Map(journal.state.openCalls().map(({ id, name }) => [id, name]));
  for (const [callId, tool] of new Map([...asked, ...[...running].filter(([id]) => withAsides || asked.has(id))])) {
    const hasStarted = running.has(callId);
    journal.append({
      type: 'result',
      tool,
      outcome: hasStarted ? 'interrupted' : 'skipped',
      message: { role: 'tool', callId, content: toContent(hasStarted ? OUTCOME_UNKNOWN : NOT_RUN), isError: true },
      aside: !asked.has(callId) || undefined,
    });
  }
}
