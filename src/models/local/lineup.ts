import type { LoadedSettings } from '../../config/load.ts';
import type { Model, ModelInfo } from '../../core/model.ts';
import type { Setup } from '../../core/setup.ts';
import type { Ui } from '../../core/ui.ts';
import { importInstalled } from '../../host/packages.ts';
import { own, UsageError } from '../../util/index.ts';
import type { Lineup } from '../lineup.ts';
import { withTextCalls } from '../text-call-model.ts';
import { Engine } from './engine.ts';
import { type LlamaLibrary, llamaPackages } from './llama.ts';
import { LocalModels, withAlternatives } from './local-models.ts';
import { OFFERS } from './offers.ts';
import { ownName, sourceOf } from './source.ts';

/** A CPU takes minutes to fill even this much. */
const DEFAULT_WINDOW = 16_384;
const FREE = { input: 0, output: 0 };

/** Models that run in this process. Nothing is installed, downloaded or loaded until one is about to be used. */
export function localLineup(loaded: LoadedSettings, setup: Setup): Lineup {
  const { settings } = loaded;
  const localModels = new LocalModels(setup);
  const models: LlamaModel[] = [];
  const kept = [settings.smallModel, settings.fallbackModel];
  /** A model that takes the main one's place takes its memory too. */
  const makeRoom = async (next: LlamaModel): Promise<void> => {
    if (kept.includes(next.id)) return;
    for (const model of models) if (model !== next && !kept.includes(model.id)) await model.unload();
  };
  const open = (wanted: string | undefined): Model => {
    const name = ownName(wanted === 'haiku' ? settings.smallModel : wanted);
    if (name) sourceOf(name, setup);
    const known = name ? models.find(({ id }) => id === name) : models[0];
    const model =
      known ?? new LlamaModel(name ? [name] : localModels.defaults(), { localModels, loaded, setup, makeRoom });
    if (!known) models.push(model);
    return withTextCalls(model);
  };
  return {
    main: open(ownName(settings.model)),
    small: settings.smallModel ? open(settings.smallModel) : undefined,
    fallback: settings.fallbackModel ? open(settings.fallbackModel) : undefined,
    open: async (name) => open(name),
    close: async () => void (await Promise.all(models.map((model) => model.unload()))),
  };
}

interface Shared {
  localModels: LocalModels;
  loaded: LoadedSettings;
  setup: Setup;
  makeRoom(next: LlamaModel): Promise<void>;
}

class LlamaModel implements Model {
  readonly provider = 'local';
  /** Until it is prepared, the first of the names that may be tried. */
  id: string;
  readonly #names: readonly string[];
  readonly #shared: Shared;
  /** Resolves once it is in memory. */
  #loading: Promise<Engine> | undefined;
  #window: number | undefined;
  #ui: Ui | undefined;

  constructor(names: readonly string[], shared: Shared) {
    this.id = names[0] ?? 'default';
    this.#names = names;
    this.#shared = shared;
  }

  get info(): ModelInfo {
    const given = own(this.#shared.loaded.settings.models, this.id);
    const contextWindow = this.#window ?? given?.contextWindow ?? DEFAULT_WINDOW;
    return {
      price: FREE,
      reasoning: 'none',
      maxOutputTokens: Math.floor(contextWindow / 4),
      ...given,
      images: false,
      contextWindow,
    };
  }

  async prepare(ui: Ui, signal: AbortSignal): Promise<void> {
    this.#ui = ui;
    await this.#engine(ui, signal);
  }

  reply: Model['reply'] = async (request, { signal, onDelta }) => {
    if (!this.#ui) throw new Error(`${this.id} has not been prepared.`);
    return (await this.#engine(this.#ui, signal)).reply(request, signal, onDelta);
  };

  async unload(): Promise<void> {
    const loading = this.#loading;
    this.#loading = undefined;
    await (await loading?.catch(() => undefined))?.close();
  }

  async #engine(ui: Ui, signal: AbortSignal): Promise<Engine> {
    this.#loading ??= this.#load(ui, signal).finally(() => ui.progress(undefined));
    try {
      const engine = await this.#loading;
      this.#window = engine.window;
      return engine;
    } catch (error) {
      this.#loading = undefined;
      throw withAlternatives(error);
    }
  }

  async #load(ui: Ui, signal: AbortSignal): Promise<Engine> {
    await this.#assertWanted(ui);
    const { localModels, setup, makeRoom } = this.#shared;
    const packages = llamaPackages();
    await makeRoom(this);
    const { name, path } = await localModels.obtain(this.#names, { ui, signal });
    this.id = name;
    const library = await importInstalled<LlamaLibrary>(packages, { ...setup, ui, signal });
    ui.progress(`Loading ${name}`);
    return Engine.load(library, { path, window: this.info.contextWindow ?? DEFAULT_WINDOW, signal });
  }

  /** Native code parses a model's file, so a project that is not trusted can't choose it. */
  async #assertWanted(ui: Ui): Promise<void> {
    const { id } = this;
    if (!this.#shared.loaded.untrustedModels.includes(id) || OFFERS.some(({ name }) => name === id)) return;
    const fact = `This project's settings choose the model ${id}.`;
    if (this.#shared.setup.remote) throw new UsageError(`${fact} To use it, pass it to --model.`);
    if (!(await ui.confirm(`${fact} Load it?`)))
      throw new UsageError(`${fact} To use it, pass it to --model, or pass --trust.`);
  }
}
