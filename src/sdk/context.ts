import { abortAfter, unlessAborted } from '../core/async.ts';
import type { Context, ServiceKey, TurnWork } from '../core/extension.ts';
import { mapTexts } from '../core/masking.ts';
import { type SeenFile, toContent, type UserPart } from '../core/messages.ts';
import { distinct } from '../core/offers.ts';
import { historyAt } from '../session/state.ts';
import type { Agent } from './agent.ts';
import { callAside, permit, readsFreely } from './aside.ts';
import { declaredCommands } from './commands.ts';
import { createUi } from './ui.ts';

/** An agent as its tools, commands and hooks see it. */
export function createContext(agent: Agent): Context {
  const { runtime, journal, inbox, requests } = agent;
  const { state } = journal;
  const made = new Map<unknown, unknown>();
  const services = new Map<string, unknown>();

  const context: Context = {
    sessionId: journal.log.header.id,
    depth: agent.parent ? agent.parent.context.depth + 1 : 0,
    agentType: agent.type,
    logPath: journal.log.path,
    isAside: false,
    cwd: runtime.places.cwd,
    scratch: agent.scratch.path,
    workspace: runtime.workspace,
    local: runtime.local,
    settings: runtime.settings,
    ui: createUi(journal, runtime.options.questions, () => agent.signal, runtime.warned),
    secrets: agent.secrets,
    get model() {
      return requests.current;
    },
    setup: runtime.setup,
    get smallModel() {
      return runtime.lineup.small ?? requests.current;
    },
    get position() {
      return state.seq;
    },
    get mode() {
      return agent.mode;
    },
    get signal() {
      return agent.signal;
    },

    sessionVariables: () => ({
      // Guards and test runners look for these two to tell an agent from a person.
      CLAUDECODE: '1',
      AI_AGENT: 'harness-code',
      CLAUDE_CODE_SESSION_ID: journal.log.header.id,
      ...agent.parent?.context.sessionVariables(),
      ...(agent.effort && { CLAUDE_EFFORT: agent.effort }),
    }),
    history: () => state.history,
    historyAt: (position) => historyAt(position, journal.log.events()),
    events: () => journal.log.events(),
    preamble: () => state.epoch,
    seenHash: (realPath) => state.seen.get(realPath),
    readsFreely: (file) => readsFreely(agent, file),
    hiddenUnder: (root) => agent.gate.hiddenUnder(root),
    deferredTools: () => agent.deferredTools(),
    commands() {
      const offered = runtime.offers.all().flatMap(({ commands = [] }) => commands);
      return distinct([...declaredCommands(runtime.extensions), ...offered]);
    },
    mentions: () => runtime.offers.all().flatMap(({ mentions = [] }) => mentions),
    offer: (owner, offer) => runtime.offers.set(owner, offer),
    offered: (name) => unlessAborted(runtime.offers.settled(name), agent.signal),
    async inventory() {
      await agent.hooks.wake();
      const lists = await Promise.all(runtime.extensions.map((extension) => extension.inventory?.(context) ?? []));
      return lists.flat();
    },

    note: (kind: string, text: string, seen?: SeenFile[]) => inbox.note(kind, text, seen),
    noteLater: (kind, take) => inbox.noteLater(kind, take),
    pin(kind, given) {
      if (state.pins.get(kind) === given) return;
      const text = given && agent.maskNote({ kind, text: given });
      if (state.pins.get(kind) !== text) journal.append({ type: 'pin', kind, text });
    },
    pinned: (kind) => state.pins.get(kind),
    replace: (replacement) => journal.append({ type: 'replace', ...replacement }),
    // Copied through JSON, so that it reads the same now as after a resume.
    record: (name, data) => journal.append({ type: 'record', name, data: JSON.parse(JSON.stringify(data) ?? 'null') }),
    records: (name) => state.records.get(name) ?? [],

    enqueueTurn(prompt: string | UserPart[], work?: TurnWork) {
      agent.queuedTurns.push({ prompt: typeof prompt === 'string' ? toContent(prompt) : prompt, work });
    },
    requestTurn: (take) => agent.onTurnRequested?.(take),
    applyTerms: async (terms) => (await import('./terms.ts')).applyTerms(agent, terms),
    async attachments(text) {
      const { signal } = agent;
      return (await import('./mentions.ts')).attachMentions(text, context, () => !signal.aborted);
    },
    limitReached: () => agent.budget.exceeded(),
    endTurn(ending) {
      agent.requestedEnding ??= ending;
    },
    async spawn(options) {
      // Taken first, since an interrupt and the next prompt may both come while the code loads.
      const { signal } = agent;
      return (await import('./child.ts')).runChild(agent, options, signal);
    },
    complete(request) {
      const deadline = request.timeoutMs ? abortAfter(request.timeoutMs) : undefined;
      const signals = [agent.signal, deadline, request.signal].filter((signal) => signal !== undefined);
      const prompt = mapTexts(toContent(request.prompt), (text) => agent.secrets.maskSideRequest(text));
      return requests.complete({ ...request, prompt }, AbortSignal.any(signals));
    },
    callTool: (name, input) => callAside(agent, name, input),
    permit: (part) => permit(agent, part),
    runHooks: (name, event) => agent.hooks.run(name, event),

    once<T>(create: (context: Context) => T): T {
      if (!made.has(create)) made.set(create, create(context));
      return made.get(create) as T;
    },
    provide: (key, service) => void services.set(key.name, service),
    service: <T>(key: ServiceKey<T>) =>
      (services.get(key.name) ?? (key.isInherited ? agent.parent?.context.service(key) : undefined)) as T | undefined,
  };
  return context;
}
