import { existsSync } from 'node:fs';
import { localCwd } from '../../core/remote.ts';
import type { Setup } from '../../core/setup.ts';
import { absolutePath, didYouMean, own, UsageError } from '../../util/index.ts';
import { CLAUDE_ALIASES } from '../presets.ts';
import { OFFERS } from './offers.ts';

/** A repository, and which of its GGUF files: a path in it, or a quantisation such as `Q4_K_M`. */
export interface HubSource {
  repository: string;
  pick?: string;
}

export type Source = HubSource | { path: string };

const PREFIX = /^(?:hf:|(?:https:\/\/)?(?:huggingface|hf)\.co\/)/;
const ON_HUB =
  /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+)|(?:\/(?:blob|resolve)\/main)?\/((?:\w[\w.-]*\/)*\w[\w.-]*\.gguf))?$/i;
const QUANTISATIONS = ['Q4_K_M', 'Q4_0', 'Q5_K_M', 'Q8_0'];
const PART = /-\d{5}-of-\d{5}(?=\.gguf$)/i;

/** Claude Code's short names mean the default here. */
export const ownName = (name: unknown): string | undefined =>
  typeof name === 'string' && name !== '' && !own(CLAUDE_ALIASES, name) ? name : undefined;

/** What the name of a local model stands for. */
export function sourceOf(name: string, places: Pick<Setup, 'cwd' | 'home' | 'remote'>): Source {
  const offered = OFFERS.find((offer) => offer.name === name)?.source;
  const path = absolutePath(name, localCwd(places), places.home);
  if (!offered && /\.gguf$/i.test(name) && existsSync(path)) return { path };
  const [, repository, quantisation, file] = ON_HUB.exec(offered ?? name.replace(PREFIX, '')) ?? [];
  if (repository && !/\.gguf$/i.test(repository)) return { repository, pick: quantisation ?? file };
  if (/\.gguf$/i.test(name)) throw new UsageError(`There is no file ${path}.`);
  if (existsSync(path) && /[\\/]/.test(name)) return { path };
  const hint = didYouMean(
    name,
    OFFERS.map((offer) => offer.name),
  );
  throw new UsageError(
    `"${name}" is not a local model.${hint} Give a name from "harness models", a Hugging Face repository such as owner/name:Q4_K_M, or the path of a GGUF file.`,
  );
}

/** The files of the one model that `pick` means: several when it is split, none when there is no such model. */
export function pickFiles<File extends { path: string }>(files: readonly File[], pick: string | undefined): File[] {
  const models = files.filter(
    ({ path }) => /\.gguf$/i.test(path) && !/(?:^|[/.-])(?:mmproj|imatrix|mtp)\b/i.test(path),
  );
  const whole = ({ path }: { path: string }): string => path.replace(PART, '').toLowerCase();
  const matching = (wanted: string): File | undefined =>
    models
      .filter(
        (file) =>
          whole(file) === whole({ path: wanted }) || /[.-]$/.test(before(whole(file), `${wanted.toLowerCase()}.gguf`)),
      )
      .toSorted((a, b) => a.path.length - b.path.length)[0];
  const chosen = pick ? matching(pick) : (QUANTISATIONS.map(matching).find(Boolean) ?? models[0]);
  const parts = chosen ? models.filter((file) => whole(file) === whole(chosen)) : [];
  return parts.toSorted((a, b) => a.path.localeCompare(b.path));
}

const before = (text: string, ending: string): string => (text.endsWith(ending) ? text.slice(0, -ending.length) : '');

/** How many files a model has, going by the name of one. */
export const partCount = (path: string): number => Number(PART.exec(path)?.[0].slice(-5) ?? 1);
