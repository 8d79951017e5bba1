import type { LoadedSettings } from '../../config/load.ts';
import { UsageError } from '../../core/errors.ts';
import type { Setup } from '../../core/extension.ts';
import { own } from '../../core/json.ts';
import type { Model, ModelInfo } from '../../core/model.ts';
import type { Ui } from '../../core/ui.ts';
import { importInstalled, isInstalled } from '../../host/packages.ts';
import type { Lineup } from '../lineup.ts';
import { CLAUDE_ALIASES } from '../presets.ts';
import { withTextCalls } from '../text-call-model.ts';
import { Engine } from './engine.ts';
import { type LlamaLibrary, llamaPackages } from './llama.ts';
import { OFFERS } from './offers.ts';
import { sourceOf } from './source.ts';
import { Supply, withAlternatives } from './supply.ts';

/** A CPU takes minutes to fill even this much. */
const DEFAULT_WINDOW = 16_384;
const FREE = { input: 0, output: 0 };

/** Models that run in this process. Nothing is installed, downloaded or loaded until one is about to be used. */
export function localLineup(loaded: LoadedSettings, setup: Setup): Lineup {
  const { settings } = loaded;
  const supply = new Supply(setup);
  const models: LocalModel[] = [];
  const isNamed = (name: string | undefined): name is string => Boolean(name && !own(CLAUDE_ALIASES, name));
  const open = (name: string | undefined): LocalModel => {
    if (isNamed(name)) sourceOf(name, setup);
    const known = isNamed(name) ? models.find(({ id }) => id === name) : models[0];
    const model = known ?? new LocalModel(isNamed(name) ? [name] : supply.defaults(), supply, loaded, setup);
    if (!known) models.push(model);
    return model;
  };
  return {
    main: withTextCalls(open(settings.model)),
    small: settings.smallModel ? withTextCalls(open(settings.smallModel)) : undefined,
    fallback: settings.fallbackModel ? withTextCalls(open(settings.fallbackModel)) : undefined,
    open: async (name) => withTextCalls(open(name)),
    close: async () => void (await Promise.all(models.map((model) => model.close()))),
  };
}

class LocalModel implements Model {
  readonly provider = 'local';
  /** Until it is prepared, the first of the names that may be tried. */
  id: string;
  readonly #names: readonly string[];
  readonly #supply: Supply;
  readonly #loaded: LoadedSettings;
  readonly #setup: Setup;
  #loading: Promise<Engine> | undefined;
  #engine: Engine | undefined;

  constructor(names: readonly string[], supply: Supply, loaded: LoadedSettings, setup: Setup) {
    this.id = names[0] ?? 'default';
    this.#names = names;
    this.#supply = supply;
    this.#loaded = loaded;
    this.#setup = setup;
  }

  get info(): ModelInfo {
    const given = own(this.#loaded.settings.models, this.id);
    const contextWindow = this.#engine?.window ?? given?.contextWindow ?? DEFAULT_WINDOW;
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
    this.#loading ??= this.#load(ui, signal).finally(() => ui.progress(undefined));
    try {
      this.#engine = await this.#loading;
    } catch (error) {
      this.#loading = undefined;
      throw withAlternatives(error);
    }
  }

  reply: Model['reply'] = async (request, { signal, onDelta }) => {
    if (!this.#engine) throw new Error(`${this.id} is not loaded.`);
    return this.#engine.reply(request, signal, onDelta);
  };

  async close(): Promise<void> {
    const engine = await this.#loading?.catch(() => undefined);
    await engine?.close();
  }

  async #load(ui: Ui, signal: AbortSignal): Promise<Engine> {
    await this.#assertWanted(ui);
    const packages = llamaPackages();
    const { name, path } = await this.#supply.obtain(this.#names, { ui, signal });
    this.id = name;
    if (!isInstalled(packages, this.#setup.state))
      ui.warn('llama.cpp is being installed with npm, once. It takes about 100 MB.');
    const library = await importInstalled<LlamaLibrary>(packages, { ...this.#setup, ui, signal });
    ui.progress(`Loading ${name}`);
    return Engine.load(library, { path, window: this.info.contextWindow ?? DEFAULT_WINDOW, signal });
  }

  /** Native code parses a model's file, so a project that is not trusted can't choose it. */
  async #assertWanted(ui: Ui): Promise<void> {
    const { id } = this;
    if (!this.#loaded.untrustedModels.includes(id) || OFFERS.some(({ name }) => name === id)) return;
    const fact = `This project's settings choose the model ${id}.`;
    if (!(await ui.confirm(`${fact} Load it?`)))
      throw new UsageError(`${fact} To use it, pass it to --model, or pass --trust.`);
  }
}
