// One session's code extensions: which there are, and which are active.

import { type Context, controlOf, type Extension, type Hooks, pluginsOf } from '../../../plugin/index.ts';
import { hasBeenTrusted } from '../../../plugin/settings.ts';
import { isWithin, unlessAborted } from '../../../util/index.ts';
import type { Contained } from './contain.ts';
import { discover, type Module, underPolicy } from './discovery.ts';
import { fingerprintOf } from './fingerprint.ts';
import { hasGuards, mayBeGuard, rememberGuard } from './guards.ts';
import { importExtension, reasonOf, settingsOf } from './import.ts';

const MAX_STRAY_WARNINGS = 3;

export interface Slot {
  module: Module;
  /** Of the code and settings that were last tried. */
  revision?: string;
  active?: { extension: Contained; unmount(): Promise<void> };
  fault?: string;
  /** The user turned it off, and a reload leaves it so. */
  isTurnedOff?: boolean;
  /** The user goes on without it while it is at fault. */
  isWaived?: boolean;
}

export const managerOf = (context: Context): Manager => context.once(createManager);
const createManager = (context: Context): Manager => new Manager(context);

export class Manager {
  readonly slots = new Map<string, Slot>();
  /** Those that the user named by their path, for this session. */
  readonly named: Module[] = [];
  readonly #context: Context;
  #spared: string | undefined;
  #syncing: Promise<void> | undefined;
  #wasInterrupted = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Activates what is new or has changed, and deactivates what is gone or may no longer run. */
  sync(): Promise<void> {
    this.#wasInterrupted = false;
    this.#syncing = this.#sync();
    return this.#syncing;
  }

  /** An extension may be a guard, so no turn starts without one for having been interrupted. */
  async catchUp(): Promise<void> {
    await this.#syncing?.catch(() => {});
    if (this.#wasInterrupted) await this.sync();
  }

  async #sync(): Promise<void> {
    const { local, setup, ui } = this.#context;
    const modules = underPolicy(
      [...this.named, ...(await discover(local, setup, await pluginsOf(this.#context)))],
      setup,
    );
    for (const [name, slot] of this.slots) {
      if (modules.some((module) => module.name === name)) continue;
      await this.deactivate(slot);
      this.slots.delete(name);
    }
    for (const module of modules) {
      const slot = this.slots.get(module.name) ?? { module };
      this.slots.set(module.name, Object.assign(slot, { module }));
      const known = slot.fault;
      if (module.obstacle) {
        await this.deactivate(slot);
        Object.assign(slot, { fault: module.obstacle, revision: undefined });
      }
      // No trust covers code that was named by its path, and the model may have edited it since.
      if (slot.isTurnedOff || module.name === this.#spared || this.named.includes(module)) continue;
      if (!module.obstacle && slot.revision !== (await this.#revisionOf(module))) await this.activate(slot);
      if (slot.fault && slot.fault !== known && !module.awaitsTrust)
        ui.warnOnce(`Extension ${module.name} was not activated: ${slot.fault}`);
    }
  }

  /** Why no prompt may be sent: a guard is out of force, and nobody has said to go on without it. */
  async missingGuard(): Promise<string | undefined> {
    const { setup, ui } = this.#context;
    for (const slot of this.slots.values()) {
      const { name, path, obstacle, isManaged, isBanned } = slot.module;
      if (slot.active || !slot.fault || slot.isTurnedOff || slot.isWaived || isBanned) continue;
      const wasNeverTrusted = obstacle && isWithin(setup.root, path) && !hasBeenTrusted(setup);
      if (!isManaged && (wasNeverTrusted || !mayBeGuard(path, setup))) continue;
      const why = `the extension ${name} may guard it, and is not active. ${slot.fault}`;
      const mayAsk = ui.interactive && !isManaged;
      if (!mayAsk || !(await ui.confirm(`The extension ${name} may be a guard, and is not active. Go on without it?`)))
        return why;
      slot.isWaived = true;
    }
    return undefined;
  }

  /** While `work` runs, a `sync` leaves it to the caller to activate that one. */
  async sparing(name: string, work: () => Promise<void>): Promise<void> {
    this.#spared = name;
    await work().finally(() => (this.#spared = undefined));
  }

  /** Runs the code as it now is. If that fails, `fault` says why, and the version that was active still is. */
  async activate(slot: Slot): Promise<void> {
    const { signal } = this.#context;
    const before = slot.active?.extension;
    const mount = async (extension: Contained): Promise<void> => {
      slot.active = { extension, unmount: await controlOf(this.#context).mount(extension) };
    };
    slot.revision = await this.#revisionOf(slot.module);
    slot.fault = undefined;
    try {
      const extension = await unlessAborted(this.#import(slot.module), signal);
      await this.deactivate(slot);
      const revision = slot.revision + (extension.revision ?? '');
      await mount({ ...extension, revision, load: this.#loaderOf(extension, slot.module) });
      slot.isWaived = false;
    } catch (error) {
      if (before && !slot.active) await mount(before).catch(() => {});
      slot.fault = signal.aborted ? 'It was interrupted.' : reasonOf(error);
      if (signal.aborted) [slot.revision, this.#wasInterrupted] = [undefined, true];
      if (slot.active) slot.fault += ' The earlier version stays active.';
    }
  }

  async deactivate(slot: Slot): Promise<void> {
    const { active } = slot;
    slot.active = undefined;
    await active?.unmount();
    await active?.extension.end();
  }

  /** Notes whether it is a guard. One that fails to load late, in a child or by `wakeOn`, lets no call through. */
  #loaderOf(extension: Extension, { path }: Module): Extension['load'] {
    let isGuard = false;
    return async (context) => {
      try {
        const hooks = (await extension.load?.(context)) ?? undefined;
        if (context.depth > 0) return hooks;
        isGuard = hasGuards(hooks);
        rememberGuard(path, isGuard, context.setup);
        return hooks;
      } catch (error) {
        const mayGuard = extension.wakeOn ? mayBeGuard(path, context.setup) : context.depth > 0 && isGuard;
        if (!mayGuard) throw error;
        const refuse = `the extension ${extension.name} failed to load: ${reasonOf(error).slice(0, -1)}`;
        return {
          beforeTool: () => ({ refuse }),
          ...(context.depth === 0 && { beforePrompt: () => ({ refuse }) }),
        } satisfies Hooks;
      }
    };
  }

  #import(module: Module): Promise<Contained> {
    const { ui, settings, setup } = this.#context;
    let strays = 0;
    return importExtension(
      module,
      { settings, setup, importModule: controlOf(this.#context).importModule },
      (error) => {
        strays += 1;
        if (strays <= MAX_STRAY_WARNINGS)
          ui.warn(`Extension ${module.name} failed in the background: ${reasonOf(error)}`);
      },
    );
  }

  async #revisionOf({ name, path, watched }: Module): Promise<string> {
    const { local } = this.#context;
    const code = (await fingerprintOf(local, watched)) ?? (await fingerprintOf(local, path));
    return JSON.stringify([path, code, settingsOf(name, this.#context.setup)]);
  }
}
