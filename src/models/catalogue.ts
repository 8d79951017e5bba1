import type { Settings } from '../config/schema.ts';
import { EFFORTS, type Effort, type ModelInfo } from '../core/model.ts';
import { own } from '../util/index.ts';
import vendors from './catalogue/vendors.json' with { type: 'json' };
import type { Address } from './endpoint.ts';

type Catalogue = Record<string, ModelInfo>;

const VENDORS = vendors as Record<string, Catalogue>;

/** The models that a provider is known to serve. */
export async function modelsOf(provider: string): Promise<Catalogue> {
  if (provider === 'openrouter') {
    return (await import('./catalogue/openrouter.json', { with: { type: 'json' } })).default as Catalogue;
  }
  return own(VENDORS, provider === 'openai-responses' ? 'openai' : provider) ?? {};
}

/** A gateway's model is looked up under every vendor. The user's own entries come last, and win. */
export async function modelInfo({ provider, preset }: Address, id: string, settings: Settings): Promise<ModelInfo> {
  const catalogues = preset.selfHosted ? [] : [await modelsOf(provider), ...Object.values(VENDORS)];
  const known = catalogues.map((catalogue) => own(catalogue, id)).find(Boolean);
  return { ...known, ...own(settings.models, id) };
}

/** The level nearest to `wanted` that the model has, preferring the higher; `undefined` when it does not reason. */
export function effortFor(info: ModelInfo, wanted: Effort | undefined): Effort | undefined {
  if (!wanted || info.reasoning === 'none') return undefined;
  const gap = (effort: Effort): number => Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted) - 0.1);
  return info.efforts?.toSorted((a, b) => gap(a) - gap(b))[0] ?? wanted;
}
