// Decides where a confined process may connect. It asks while the connection waits.

import type { Block, Destination, NetworkAccess, Registry } from '../../core/confinement.ts';
import type { Intent } from '../../core/gate.ts';
import { newCallId } from '../../core/messages.ts';
import { listOf, unlessAborted } from '../../util/index.ts';
import type { GateKeeper } from '../approval.ts';
import { readApproval } from '../approval.ts';
import { coversCall } from '../judge/call.ts';
import type { Policy } from '../policy.ts';
import type { Remedy } from '../verdict.ts';
import { assertHosts, isListed } from './hosts.ts';

/** Claude Code's name for this question, which its clients know. */
const TOOL = 'SandboxNetworkAccess';
const MAX_BLOCKS = 20;

export interface NetworkOptions {
  intent: Intent;
  /** A rule allows an install in this command, so package registries need no question. */
  mayInstall?: boolean;
  onAsked?(): void;
}

/** What one answer covers. */
interface Permit {
  question: string;
  name: string;
  allowed: Pick<Remedy, 'allowedDomains' | 'allowedPorts'>;
}

export class GatedNetwork implements NetworkAccess {
  readonly id: string;
  readonly #options: NetworkOptions;
  readonly #policy: Policy;
  readonly #keeper: GateKeeper;
  /** The answers that hold for this process, by the permit's name. A program that tries again is not asked again. */
  readonly #answers = new Map<string, Promise<Block | undefined>>();
  readonly #blocks = new Map<string, Block>();
  #openQuestions = 0;
  /** Aborts when the process has ended. */
  #ended: AbortSignal | undefined;

  constructor(options: NetworkOptions, policy: Policy, keeper: GateKeeper) {
    assertHosts(policy.sandbox.allowedDomains, 'sandbox.allowedDomains');
    assertHosts(policy.sandbox.deniedDomains ?? [], 'sandbox.deniedDomains');
    this.id = policy.places.root;
    this.#options = options;
    this.#policy = policy;
    this.#keeper = keeper;
  }

  allows(destination: Destination): boolean {
    const { allowedDomains, allowedPorts = [] } = this.#policy.sandbox;
    const isOpenPort = destination.host === 'localhost' && allowedPorts.includes(destination.port);
    return (isOpenPort || isListed(destination, allowedDomains)) && !this.#denierOf(destination);
  }

  async admit(destination: Destination, signal: AbortSignal): Promise<boolean> {
    // The process has now connected, so drop the note that it only looked the name up.
    this.#blocks.delete(destination.host);
    if (this.allows(destination)) return true;
    const detail = this.#denierOf(destination);
    if (detail) this.note({ cause: 'denied', destination, detail });
    if (detail) return false;

    this.#ended = signal;
    this.note({ cause: 'waiting', destination });
    const registry = await this.#policy.workspace.registryOf?.(destination);
    const permit = permitFor(destination, registry);
    const answer = this.#answers.get(permit.name) ?? this.#decide(destination, permit, registry, signal);
    this.#answers.set(permit.name, answer);
    const block = await answer;
    if (block) this.note({ ...block, destination });
    else this.#blocks.delete(keyOf(destination));
    return !block;
  }

  isAsking(): boolean {
    return this.#openQuestions > 0;
  }

  note(block: Block): void {
    const key = block.destination ? keyOf(block.destination) : block.cause;
    if (this.#blocks.has(key) || this.#blocks.size < MAX_BLOCKS) this.#blocks.set(key, block);
  }

  takeBlocks(): Block[] {
    const blocks = [...this.#blocks.values()].map(
      (block): Block => (block.cause === 'waiting' && this.#ended?.aborted ? { ...block, cause: 'withdrawn' } : block),
    );
    this.#blocks.clear();
    return blocks;
  }

  readonly onForward: NetworkAccess['onForward'] = (port, outside) => this.#keeper.onForward?.(port, outside);

  /** The setting or the rule that forbids it. A site that may not be fetched is not for commands either. */
  #denierOf(destination: Destination): string | undefined {
    const { sandbox, rules } = this.#policy;
    if (isListed(destination, sandbox.deniedDomains ?? [], true)) return 'sandbox.deniedDomains';
    const fetching = {
      ...this.#options.intent,
      tool: 'WebFetch',
      effects: [{ kind: 'network' as const, ...destination }],
    };
    const rule = rules.deny.find((one) => one.specifier?.startsWith('domain:') && coversCall(one, fetching, true));
    return rule && `the rule ${rule.text}`;
  }

  async #decide(
    destination: Destination,
    permit: Permit,
    registry: Registry | undefined,
    signal: AbortSignal,
  ): Promise<Block | undefined> {
    const { approve, inTurn, remember } = this.#keeper;
    const { mode, ui } = this.#keeper.context();
    if (this.#policy.sandbox.strictAllowlist) return { cause: 'unlisted' };
    if (registry && this.#options.mayInstall) return undefined;
    if (!approve || mode === 'dontAsk') {
      const detail = JSON.stringify({ sandbox: permit.allowed });
      ui.warnOnce(`The sandbox kept a command from ${permit.name}. To allow that: --settings '${detail}'`);
      return { cause: 'unattended', detail };
    }

    const { intent, onAsked } = this.#options;
    const remedies: Remedy[] = [
      { label: `${permit.name}, for this session`, ...permit.allowed, isUnsaved: true },
      { label: `${permit.name}, in this project`, ...permit.allowed },
    ];
    const ask = async (): Promise<Block | undefined> => {
      // The answer to an earlier question may have covered it.
      if (this.allows(destination)) return undefined;
      signal.throwIfAborted();
      onAsked?.();
      const request = approve({
        callId: newCallId(),
        tool: TOOL,
        title: permit.question,
        input: { ...destination },
        summary: intent.summary,
        effects: [{ kind: 'network', host: destination.host }],
        agent: intent.agent,
        reason: `it connects to ${permit.name} from the sandbox`,
        always: remedies.map(({ label }) => label),
        remedies,
        signal,
      });
      const approval = await unlessAborted(request, signal).catch((error: unknown) => {
        if (signal.aborted) ui.warn(`The question about ${permit.name} was withdrawn, since the command has ended.`);
        throw error;
      });
      const { allow, reason, always = -1 } = readApproval(approval);
      if (!allow) return { cause: 'declined', detail: reason };
      const remedy = remedies[always];
      if (remedy) await remember(remedy);
      return undefined;
    };
    this.#openQuestions += 1;
    return inTurn(ask)
      .catch((): Block => ({ cause: 'waiting' }))
      .finally(() => (this.#openQuestions -= 1));
  }
}

const keyOf = ({ host, port }: Destination): string => (port ? `${host} ${port}` : host);

function permitFor({ host, port }: Destination, registry: Registry | undefined): Permit {
  if (host === 'localhost') {
    const name = `your own localhost:${port}${registry ? ` (${registry.name})` : ''}`;
    return { question: 'Allow this port?', name, allowed: { allowedPorts: [port] } };
  }
  const spelt = host.includes(':') ? `[${host}]` : host;
  const hosts = registry?.hosts ?? [[80, 443].includes(port) && !/^[\d.]+$|:/.test(host) ? spelt : `${spelt}:${port}`];
  const name = registry ? `${registry.name} (${listOf(hosts)})` : hosts.join();
  return { question: 'Allow this host?', name, allowed: { allowedDomains: hosts } };
}
