import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { SandboxFault } from '../../../core/host.ts';
import { messageOf, oneAtATime, oneLine } from '../../../util/index.ts';
import type { Environment } from '../../supervisor.ts';
import { ALLOW_NAMESPACES, probeOf } from '../bubblewrap.ts';
import { localDisk } from '../disk.ts';
import { NamespaceHolder } from './holder.ts';
import { type ConfinedProcess, Network } from './network.ts';
import { PROXY_VARIABLES } from './proxy.ts';
import { NAME_SERVER } from './resolver.ts';

/** What starts a process in a network. */
export interface Entry {
  /** The command to use in place of bubblewrap and the flags that isolate. */
  prefix: string[];
  mounts: string[];
  env: Environment;
}

/** A session's networks: one for the project, and one for each subagent with a checkout of its own. */
export class Networks {
  /** Why there can be none on this machine, as far as is known. */
  fault: SandboxFault | undefined;
  readonly #bubblewrap: string[];
  readonly #nsenter: string;
  readonly #env: Environment;
  readonly #ownFolder: () => string;
  readonly #networks = new Map<string, Network>();
  readonly #forwarded = new Set<number>();
  readonly #inTurn = oneAtATime();
  #mounts: string[] | undefined;

  constructor(isolation: string[], nsenter: string | undefined, env: Environment, ownFolder: () => string) {
    this.fault = nsenter
      ? undefined
      : {
          reason: "the sandbox's network needs nsenter (util-linux), which is not installed",
          remedy: 'Install the package util-linux.',
        };
    this.#bubblewrap = isolation.filter((flag) => flag !== '--unshare-net');
    this.#nsenter = nsenter ?? '';
    this.#env = env;
    this.#ownFolder = ownFolder;
  }

  /** Gives nothing where there is a `fault`. */
  join(member: ConfinedProcess): Promise<Entry | undefined> {
    return this.#inTurn(async () => {
      const known = this.#networks.get(member.access.id);
      if (!known?.isOpen) await known?.close();
      const network = known?.isOpen ? known : await this.#open(member);
      if (!network) return undefined;
      await network.join(member);
      this.#mounts ??= this.#nameServerMount();
      return { prefix: this.#prefixFor(network), mounts: this.#mounts, env: PROXY_VARIABLES };
    });
  }

  async close(): Promise<void> {
    await this.#inTurn(() => Promise.all(Array.from(this.#networks.values(), (network) => network.close())));
  }

  async #open({ access }: ConfinedProcess): Promise<Network | undefined> {
    if (this.fault) return undefined;
    let holder: NamespaceHolder | undefined;
    try {
      holder = await NamespaceHolder.start(this.#bubblewrap[0] ?? '', this.#bubblewrap.includes('--unshare-user-try'));
      // Some systems let bubblewrap make namespaces, and nothing join them.
      const [program = '', ...args] = [...this.#prefixFor(holder), ...probeOf(this.#bubblewrap[0] ?? '')];
      const [network] = await Promise.all([
        Network.open(holder, this.#env, { taken: this.#forwarded, onChange: access.onForward }),
        this.#networks.size === 0 && promisify(execFile)(program, args, { cwd: '/', env: {} }),
      ]);
      this.#networks.set(access.id, network);
      return network;
    } catch (error) {
      holder?.close();
      const complaint = oneLine((error as { stderr?: string }).stderr ?? messageOf(error));
      if (this.#networks.size > 0) throw new Error(`The sandbox's network did not start (${complaint}).`);
      this.fault = { reason: `the sandbox's network does not work here (${complaint})`, remedy: ALLOW_NAMESPACES };
      return undefined;
    }
  }

  #prefixFor({ entry }: { entry: readonly string[] }): string[] {
    return [this.#nsenter, ...entry, '--', ...this.#bubblewrap];
  }

  #nameServerMount(): string[] {
    const path = join(this.#ownFolder(), 'resolv.conf');
    writeFileSync(path, `nameserver ${NAME_SERVER.host}\n`);
    return localDisk.kindOf('/etc/resolv.conf') ? ['--ro-bind', path, localDisk.realPath('/etc/resolv.conf')] : [];
  }
}
