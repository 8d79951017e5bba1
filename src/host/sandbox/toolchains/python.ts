// pip, uv and pre-commit.
import { join } from 'node:path';
import { cleanLines, cleanToml, isUnsafe } from './clean.ts';
import { linksAt, walk } from './seeds.ts';
import type { Cache, Seed, Toolchain } from './toolchain.ts';
import { textOf, type User, valuesIn } from './user.ts';
import { uvSeeds } from './uv.ts';

const pipFiles = (user: User): string[] => [
  '/etc/pip.conf',
  '/etc/xdg/pip/pip.conf',
  user.path('.pip/pip.conf'),
  user.config('pip/pip.conf'),
  ...user.variables(/^PIP_CONFIG_FILE$/).map((path) => user.path(path)),
];

const uvFiles = (user: User): string[] => [
  '/etc/uv/uv.toml',
  user.config('uv/uv.toml'),
  ...user.variables(/^UV_CONFIG_FILE$/).map((path) => user.path(path)),
];

const hooksOf = (user: User): string => user.path(user.env.PRE_COMMIT_HOME || user.cache('pre-commit'));

/** A value goes on in the indented lines that assign nothing. */
const INI_ENTRY = /^.*\S(?:\s*\n[ \t]+(?![\w-]+ *(?:=|:\s))\S.*)*/gm;

export const python: Toolchain = {
  commands: /pip[\d.]*|uvx?|pre-commit|git commit/,
  registry: { name: 'the Python package index', hosts: ['pypi.org', 'files.pythonhosted.org'] },

  configFiles: (user) => [
    ...pipFiles(user).map((path) => ({
      path,
      clean: (text: string) => cleanLines(text, INI_ENTRY, (key, value) => !isUnsafe(key, value)),
    })),
    ...uvFiles(user).map((path) => ({ path, clean: cleanToml })),
    { path: user.data('uv/credentials/credentials.toml'), clean: () => cleanToml('') },
    { path: user.config('pypoetry/auth.toml'), clean: () => cleanToml('') },
  ],

  mirrors(user) {
    const text = [...pipFiles(user), ...uvFiles(user)].map(textOf).join('\n');
    const defaults = text.split(/^\[\[index\]\]/m).filter((table) => /^\s*default\s*=\s*true/m.test(table));
    return {
      instead: [
        ...user.variables(/^(?:PIP_INDEX_URL|UV_INDEX_URL|UV_DEFAULT_INDEX)$/),
        ...valuesIn(text, /index[-_]url/),
        ...valuesIn(defaults.join('\n'), /url/),
      ],
      besides: [
        ...user.variables(/^(?:(?:PIP|UV)_(?:EXTRA_INDEX_URL|FIND_LINKS)|UV_INDEX)$/),
        ...valuesIn(text, /extra[-_]index[-_]url|find[-_]links|url|index/),
      ],
    };
  },

  prepare(command) {
    const { user, cache } = command;
    const caches: Cache[] = [];
    const env: Record<string, string> = {
      PIP_CACHE_DIR: join(cache, 'pip'),
      UV_CACHE_DIR: join(cache, 'uv'),
    };
    const configured = (variable: string, files: string[]): string | undefined =>
      user.env[variable] || valuesIn(files.map(textOf).join('\n'), /cache-dir/).at(-1);
    if (command.runs(/(?<!uv )pip[\d.]* (?:\S+ ){0,3}?(?:install|download|wheel)/)) {
      const top = user.path(configured('PIP_CACHE_DIR', pipFiles(user)) ?? user.cache('pip'));
      const seeds = (): Seed[] =>
        walk(top, (path, isFolder) => (isFolder || path.endsWith('.lock') ? undefined : 'link'));
      caches.push({ user: top, own: join(cache, 'pip'), seeds });
    }
    if (command.runs(/uvx?/) || command.find('uv.lock').length > 0) {
      const top = user.path(configured('UV_CACHE_DIR', uvFiles(user)) ?? user.cache('uv'));
      const files = ['uv.lock', 'pyproject.toml', 'requirements.txt', 'requirements-dev.txt'];
      const requirements = (): string => [...command.argv, ...command.find(...files).map(textOf)].join('\n');
      const pythons = user.path(user.env.UV_PYTHON_INSTALL_DIR || user.data('uv/python'));
      caches.push(
        { user: top, own: join(cache, 'uv'), seeds: () => uvSeeds(top, join(cache, 'uv'), requirements()) },
        {
          user: pythons,
          own: join(cache, 'uv-python'),
          seeds: () => linksAt(pythons, 1).filter(([, name]) => !name.startsWith('.')),
        },
      );
      Object.assign(env, {
        UV_PYTHON_INSTALL_DIR: join(cache, 'uv-python'),
        UV_TOOL_DIR: join(cache, 'uv-tools'),
        // The cache is another mount, so a hard link would fail, with a warning.
        UV_LINK_MODE: 'copy',
      });
    }
    if (command.find('.pre-commit-config.yaml').length > 0) {
      // Its database and environments record their paths. Each clone is a folder of links, where more can be installed.
      const top = hooksOf(user);
      caches.push({
        user: top,
        mount: 'pre-commit',
        seeds: () => [...linksAt(top, 2), ['copy', 'db.db']],
        variable: 'PRE_COMMIT_HOME',
      });
    }
    return { env, caches };
  },
};
