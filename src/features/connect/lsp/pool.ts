import type { Context, Restrictions } from '../../../plugin/index.ts';
import { messageOf } from '../../../util/index.ts';
import { type Definition, definitionsOf } from './definitions.ts';
import { howToInstall } from './find.ts';
import { type Launch, Server } from './server.ts';

const MAX_RUNNING = 6;
const MAX_FAILURES = 3;

interface Slot {
  server: Server;
  started: Promise<void>;
  /** Of the servers that were here before this one. */
  failures: number;
}

const keyOf = ({ name }: Definition, root: string): string => `${name}\0${root}`;
const failuresIn = (slot: Slot | undefined): number =>
  slot ? slot.failures + Number(slot.server.connection.hasFailed) : 0;

/** A session's servers: one for each definition and root. */
export class Pool {
  /** The least recently used first. */
  readonly #slots = new Map<string, Slot>();

  /** Those that have ended too. */
  all(): Server[] {
    return Array.from(this.#slots.values(), ({ server }) => server);
  }

  running(): Server[] {
    return this.all().filter(({ connection }) => !connection.ending);
  }

  find(definition: Definition, root: string): Server | undefined {
    const server = this.#slots.get(keyOf(definition, root))?.server;
    return server?.connection.ending ? undefined : server;
  }

  assertWorthStarting(definition: Definition, root: string): void {
    const slot = this.#slots.get(keyOf(definition, root));
    if (failuresIn(slot) < MAX_FAILURES) return;
    throw new Error(
      `The ${definition.name} language server has failed ${MAX_FAILURES} times, and last ${slot?.server.connection.ending}. It stays off until the user runs /lsp restart.`,
    );
  }

  /** Waits until `server` has started, and marks it as used. */
  async use(server: Server): Promise<Server> {
    const key = keyOf(server.definition, server.root);
    const slot = this.#slots.get(key);
    if (slot && this.#slots.delete(key)) this.#slots.set(key, slot);
    await slot?.started;
    return server;
  }

  /** Only for a call that the gate has let start it. */
  async start(launch: Launch, context: Context, restrictions: Restrictions | undefined): Promise<Server> {
    const { definition, root } = launch;
    const present = this.find(definition, root);
    if (present) return this.use(present);

    const server = new Server(launch);
    const { connection } = server;
    const started = server.start(context, restrictions).catch(async (error: unknown) => {
      if (context.signal.aborted) await connection.close();
      else connection.fail(`could not start (${messageOf(error)})`);
      throw new Error(`${messageOf(error)} Is it installed in full? ${howToInstall(definition)}`);
    });
    const key = keyOf(definition, root);
    const surplus = this.running().slice(0, 1 - MAX_RUNNING);
    this.#slots.set(key, { server, started, failures: failuresIn(this.#slots.get(key)) });
    await Promise.all([this.use(server), this.#stop(surplus)]);
    return server;
  }

  async stopOutdated(context: Context): Promise<void> {
    const current = (await definitionsOf(context)).usable.map((definition) => JSON.stringify(definition));
    await this.#stop(this.all().filter(({ definition }) => !current.includes(JSON.stringify(definition))));
  }

  /** Stops them all, and forgets their failures. */
  reset(): Promise<void> {
    return this.#stop(this.all());
  }

  async #stop(servers: Server[]): Promise<void> {
    for (const { definition, root } of servers) this.#slots.delete(keyOf(definition, root));
    await Promise.all(servers.map(({ connection }) => connection.close()));
  }
}
