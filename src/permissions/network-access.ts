// Decides where a confined process may connect. It asks while the connection waits.
import { unlessAborted } from '../core/async.ts';
import type { Block, Destination, NetworkAccess, Registry } from '../core/confinement.ts';
import type { Intent } from '../core/gate.ts';
import { newCallId } from '../core/messages.ts';
import { listOf } from '../core/text.ts';
import type { GateKeeper } from './gate.ts';
import { assertHosts, isListed } from './hosts.ts';
import { coversCall } from './policy.ts';
import type { Policy, Remedy } from './verdict.ts';

/** Claude Code's name for this question, which its clients know. */
const TOOL = 'SandboxNetworkAccess';
const MAX_BLOCKS = 20;

export interface Occasion {
  intent: Intent;
  /** A rule names an install in it, which is of no use without the registry. */
  mayInstall?: boolean;
  onAsked?(): void;
}

/** What one answer covers. */
interface Subject {
  question: string;
  name: string;
  allowed: Pick<Remedy, 'allowedDomains' | 'allowedPorts'>;
}

export class GatedNetwork implements NetworkAccess {
  readonly id: string;
  readonly #occasion: Occasion;
  readonly #policy: Policy;
  readonly #keeper: GateKeeper;
  /** The answers that hold for this process, by the subject's name. A program that tries again is not asked again. */
  readonly #answers = new Map<string, Promise<Block | undefined>>();
  readonly #blocks = new Map<string, Block>();
  #openQuestions = 0;

  constructor(occasion: Occasion, policy: Policy, keeper: GateKeeper) {
    assertHosts(policy.sandbox.allowedDomains, 'sandbox.allowedDomains');
    assertHosts(policy.sandbox.deniedDomains ?? [], 'sandbox.deniedDomains');
    this.id = policy.places.root;
    this.#occasion = occasion;
    this.#policy = policy;
    this.#keeper = keeper;
  }

  allows(destination: Destination): boolean {
    const { allowedDomains, allowedPorts = [] } = this.#policy.sandbox;
    const isOpenPort = destination.host === 'localhost' && allowedPorts.includes(destination.port);
    return (isOpenPort || isListed(destination, allowedDomains)) && !this.#denierOf(destination);
  }

  async admit(destination: Destination, signal: AbortSignal): Promise<boolean> {
    // It has got further than looking.
    this.#blocks.delete(destination.host);
    if (this.allows(destination)) return true;
    const detail = this.#denierOf(destination);
    if (detail) this.note({ cause: 'denied', destination, detail });
    if (detail) return false;

    this.note({ cause: 'waiting', destination });
    const registry = await this.#policy.workspace.registryOf?.(destination);
    const subject = subjectOf(destination, registry);
    const answer = this.#answers.get(subject.name) ?? this.#decide(destination, subject, registry, signal);
    this.#answers.set(subject.name, answer);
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
    const blocks = [...this.#blocks.values()];
    this.#blocks.clear();
    return blocks;
  }

  readonly onForward: NetworkAccess['onForward'] = (port, outside) => this.#keeper.onForward?.(port, outside);

  /** The setting or the rule that forbids it. A site that may not be fetched is not for commands either. */
  #denierOf(destination: Destination): string | undefined {
    const { sandbox, rules } = this.#policy;
    if (isListed(destination, sandbox.deniedDomains ?? [], true)) return 'sandbox.deniedDomains';
    const fetching = {
      ...this.#occasion.intent,
      tool: 'WebFetch',
      effects: [{ kind: 'network' as const, ...destination }],
    };
    const rule = rules.deny.find((one) => one.specifier?.startsWith('domain:') && coversCall(one, fetching, true));
    return rule && `the rule ${rule.text}`;
  }

  async #decide(
    destination: Destination,
    subject: Subject,
    registry: Registry | undefined,
    signal: AbortSignal,
  ): Promise<Block | undefined> {
    const { approve, inTurn, remember } = this.#keeper;
    const { mode, ui } = this.#keeper.context();
    if (this.#policy.sandbox.strictAllowlist) return { cause: 'unlisted' };
    if (registry && this.#occasion.mayInstall) return undefined;
    if (!approve || mode === 'dontAsk') {
      const detail = JSON.stringify({ sandbox: subject.allowed });
      ui.warnOnce(`The sandbox kept a command from ${subject.name}. To allow that: --settings '${detail}'`);
      return { cause: 'unattended', detail };
    }

    const { intent, onAsked } = this.#occasion;
    const remedies: Remedy[] = [
      { label: `${subject.name}, for this session`, ...subject.allowed, isUnsaved: true },
      { label: `${subject.name}, in this project`, ...subject.allowed },
    ];
    const ask = async (): Promise<Block | undefined> => {
      // The answer to an earlier question may have covered it.
      if (this.allows(destination)) return undefined;
      signal.throwIfAborted();
      onAsked?.();
      const request = approve({
        callId: newCallId(),
        tool: TOOL,
        title: subject.question,
        input: { ...destination },
        summary: intent.summary,
        effects: [{ kind: 'network', host: destination.host }],
        agent: intent.agent,
        reason: `it connects to ${subject.name} from the sandbox`,
        always: remedies.map(({ label }) => label),
        remedies,
        signal,
      });
      const approval = await unlessAborted(request, signal);
      const { allow, reason, always = -1 } = typeof approval === 'object' ? approval : { allow: approval };
      if (allow !== true) return { cause: 'declined', detail: reason };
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

function subjectOf({ host, port }: Destination, registry: Registry | undefined): Subject {
  if (host === 'localhost') {
    const name = `your own localhost:${port}${registry ? ` (${registry.name})` : ''}`;
    return { question: 'Allow this port?', name, allowed: { allowedPorts: [port] } };
  }
  const spelt = host.includes(':') ? `[${host}]` : host;
  const hosts = registry?.hosts ?? [[80, 443].includes(port) ? spelt : `${spelt}:${port}`];
  const name = registry ? `${registry.name} (${listOf(hosts)})` : hosts.join();
  return { question: 'Allow this host?', name, allowed: { allowedDomains: hosts } };
}
