// Cargo builds every dependency again when the path of its source changes, so its folders stay where they are.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PROXY_URL } from '../network/proxy.ts';
import { cleanToml } from './clean.ts';
import { copiesUnder, linksAt, walk } from './seeds.ts';
import type { Seed, Toolchain } from './toolchain.ts';
import { captured, entriesOf, textOf, type User, valuesIn } from './user.ts';

const homeOf = (user: User): string => user.path(user.env.CARGO_HOME || '.cargo');
const configsOf = (user: User): string[] => ['config', 'config.toml'].map((name) => join(homeOf(user), name));

const COMMANDS = /cargo|maturin|wasm-pack/;

export const rust: Toolchain = {
  commands: COMMANDS,
  registry: { name: 'crates.io', hosts: ['index.crates.io', 'static.crates.io'] },

  configFiles: (user) => [
    ...configsOf(user).map((path) => ({ path, clean: cleanToml })),
    // Cargo stops at a file of credentials that it can't read.
    ...['credentials', 'credentials.toml'].map((name) => ({
      path: join(homeOf(user), name),
      clean: () => cleanToml(''),
    })),
  ],

  mirrors(user) {
    const text = configsOf(user).map(textOf).join('\n');
    const indexes = [
      ...user.variables(/^CARGO_REGISTRIES_\w+_INDEX$/),
      ...captured(text.replace(/^\s*#.*/gm, ''), /\b(?:registry|index) *= *["'](.+?)["']/g),
    ];
    // An index says where its files are, which is known once the user has used it.
    const top = join(homeOf(user), 'registry/index');
    const files = entriesOf(top)
      .filter(({ name }) => indexes.some((index) => index.includes(`//${name.replace(/-\w+$/, '')}`)))
      .flatMap(({ name }) => captured(textOf(join(top, name, 'config.json')), /"dl": *"(.+?)"/g));
    const all = [...indexes, ...files];
    return valuesIn(text, /replace-with/).length > 0 ? { instead: all, besides: [] } : { instead: [], besides: all };
  },

  prepare(command) {
    const isAtHand = (): boolean => !!command.program('cargo') || existsSync(homeOf(command.user));
    if (!(command.runs(COMMANDS) || command.find('Cargo.toml').length > 0) || !isAtHand()) return {};
    const [registry, git] = [join(homeOf(command.user), 'registry'), join(homeOf(command.user), 'git')];
    const repositories = (): Seed[] => {
      const locks = command.find('Cargo.lock').map(textOf).join('\n');
      const names = captured(locks, /^source = "git\+[^"?#]*\/([^/"?#]+?)(?:\.git)?\/?[?#]/gm).map((name) =>
        name.toLowerCase(),
      );
      const named = entriesOf(join(git, 'db')).filter(({ name }) =>
        names.includes(name.replace(/-\w+$/, '').toLowerCase()),
      );
      return named.flatMap(({ name }) => copiesUnder(git, join('db', name)));
    };
    return {
      // Otherwise it takes git's proxy.
      env: { CARGO_HTTP_PROXY: command.hasProxy ? PROXY_URL : undefined },
      caches: [
        {
          user: registry,
          mount: 'cargo-registry',
          pruned: 'cache',
          seeds: () => [
            ...linksAt(registry, 3, 'cache'),
            ...walk(
              registry,
              (path, isFolder) => (path.endsWith('/.git') ? 'skip' : isFolder ? undefined : 'copy'),
              'index',
            ),
          ],
        },
        { user: git, mount: 'cargo-git', seeds: repositories },
      ],
    };
  },
};
