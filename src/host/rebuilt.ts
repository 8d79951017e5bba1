// What a build or an install makes again. It is asked only of paths that git ignores, and in doubt the answer is no.
import type { Host } from '../core/host.ts';
import { hostPath, own } from '../util/index.ts';

/** Tools keep these for their own speed, and nothing else reads them. */
const CACHE =
  /^(?:__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|hypothesis|gradle|turbo|nx|parcel-cache|vite(?:-temp)?|angular|sass-cache|zig-cache|nyc_output|eslintcache|coverage|DS_Store))$|\.(?:pyc|tsbuildinfo|gcda)$/;
const MADE =
  /^(?:node_modules|bower_components|elm-stuff|htmlcov|zig-out|dist-newstyle|DerivedData|cmake-build-.*|\.(?:tox|nox|eggs|pixi|direnv|next|nuxt|svelte-kit|astro|docusaurus|expo|dart_tool|pnpm-store|stack-work))$|\.(?:egg-info|o|lo|class|gcno)$/;
const MADE_IN_PLACE = /\/(?:\.yarn\/(?:cache|unplugged)|vendor\/bundle|(?:tmp|var|\.vitepress)\/cache)$/;
/** A folder that holds one of these says so itself, whatever it is called. */
const MARKERS = ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG', 'CMakeCache.txt', 'meson-info'];
/** Names that people also give to their own work count only beside the manifest of a tool that makes them. */
const BESIDE: Record<string, RegExp> = {
  dist: /^(?:package\.json|pyproject\.toml|setup\.py)$/,
  build:
    /^(?:package\.json|pyproject\.toml|setup\.py|Makefile|CMakeLists\.txt|meson\.build|build\.gradle(?:\.kts)?|pubspec\.yaml)$/,
  coverage: /^(?:package\.json|Gemfile)$/,
  '.cache': /^package\.json$/,
  '.output': /^package\.json$/,
  'storybook-static': /^package\.json$/,
  out: /^next\.config\./,
  target: /^(?:Cargo\.toml|pom\.xml|build\.sbt|project\.clj)$/,
  vendor: /^(?:go\.mod|composer\.json)$/,
  deps: /^mix\.exs$/,
  _build: /^(?:mix\.exs|rebar\.config|dune-project|conf\.py)$/,
  '.build': /^Package\.swift$/,
  Pods: /^Podfile$/,
  bin: /\.(?:cs|fs|vb)proj$/,
  obj: /\.(?:cs|fs|vb)proj$/,
};

/** A `package.json` or a Makefile counts only if it shows a way to make the folder. */
const RECIPES: Record<string, RegExp> = {
  dist: /dist|build|bundle|compile/,
  build: /build/,
  coverage: /cover|c8|nyc|jest|vitest|tap/,
  '.cache': /\.cache|gatsby|parcel/,
  '.output': /\.output|nuxt|nitro|vinxi|wxt/,
  'storybook-static': /storybook/,
};

export const isCache = (name: string): boolean => CACHE.test(name);

/** `namesIn` lists a folder, and gives nothing for any other path. */
export async function isRebuilt(path: string, host: Host, namesIn = namesOn(host)): Promise<boolean> {
  const [name, folder] = [hostPath.basename(path), hostPath.dirname(path)];
  if (CACHE.test(name) || MADE.test(name) || MADE_IN_PLACE.test(path)) return true;
  const [manifest, recipe] = [own(BESIDE, name), own(RECIPES, name)];
  for (const beside of manifest ? (await namesIn(folder)).filter((other) => manifest.test(other)) : []) {
    if (!recipe || !['package.json', 'Makefile'].includes(beside)) return true;
    if (recipe.test(Buffer.from(await host.readFile(`${folder}/${beside}`).catch(() => [])).toString())) return true;
  }
  return (await namesIn(path)).some((inner) => MARKERS.includes(inner));
}

export const namesOn =
  (host: Host) =>
  async (folder: string): Promise<string[]> =>
    (await host.list(folder).catch(() => [])).map(({ name }) => name);
