// pnpm records its store's path in node_modules, and refuses to work there with another.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { attempt, foldersUp } from '../../../util/index.ts';
import { loadSqlite } from '../../native.ts';
import type { Invocation } from './invocation.ts';
import { linksAt, walk } from './seeds.ts';
import type { Cache, Seed, Toolchain } from './toolchain.ts';
import { captured, entriesOf, textOf, valuesIn } from './user.ts';

const STORE_KEY = /store-dir|storeDir/;

export function preparePnpm(command: Invocation, npmrc: string): ReturnType<Toolchain['prepare']> {
  const { user } = command;
  const isNamed = command.runs(/pnpm|pnpx/);
  const locks = command.find('pnpm-lock.yaml');
  if (!isNamed && locks.length === 0) return {};
  const home = user.path(user.env.PNPM_HOME || user.data('pnpm'));
  const isPinned = command.find('package.json').some((path) => /"packageManager": ?"pnpm@/.test(textOf(path)));
  const versions: Cache[] = isPinned
    ? [
        { user: join(home, '.tools'), mount: 'pnpm-tools', seeds: () => linksAt(join(home, '.tools'), 2) },
        { user: join(home, 'package-manager-store'), mount: 'pnpm-versions' },
      ]
    : [];
  // A project that places the store itself gets no folder of the user's replaced.
  if (command.find('.npmrc', 'pnpm-workspace.yaml').some((path) => path !== npmrc && STORE_KEY.test(textOf(path))))
    return { caches: versions };

  const files = [user.config('pnpm/config.yaml'), npmrc, user.config('pnpm/rc')];
  const [configured] = [
    ...user.variables(/^p?npm_config_store_dir$/i),
    ...files.flatMap((path) => valuesIn(textOf(path), STORE_KEY)),
  ];
  const store = configured ? user.path(configured) : (storeBeside(command) ?? join(home, 'store'));
  const installs = command.runs(/pnpm (?:\S+ ){0,3}?(?:i|install|ci|add|up|update|remove|fetch|rebuild)/);
  // In newer releases, even an install from a lock file checks each package against the registry's page about it.
  const pages: Cache = {
    user: user.cache('pnpm'),
    own: join(command.cache, 'pnpm'),
    seeds: () =>
      walk(user.cache('pnpm'), (path, isFolder) => {
        if (!/^(?:v\d+$|(?:v\d+\/)?metadata)/.test(path)) return 'skip';
        return isFolder ? undefined : 'link';
      }),
  };
  return {
    // Left to itself, it would find that the store is another mount, and make a new one in the project.
    env: { npm_config_store_dir: store, pnpm_config_store_dir: store },
    caches: [
      ...versions,
      ...(installs ? [pages] : []),
      { user: store, mount: 'pnpm-store', ...(installs && { seeds: () => seedsOf(store, locks) }) },
    ],
  };
}

/** A project on another disk than the home folder has its store at the top of that disk. */
function storeBeside({ cwd, user }: Invocation): string | undefined {
  const diskOf = (path: string): number | undefined => attempt(() => statSync(path).dev);
  if (diskOf(cwd) === diskOf(user.home)) return undefined;
  const top = foldersUp(dirname(cwd)).findLast(
    (folder) => diskOf(folder) === diskOf(cwd) && attempt(() => accessSync(folder, constants.W_OK) ?? true),
  );
  return top && join(top, '.pnpm-store');
}

/** The packages that the lock files name, from each version of the store. */
async function seedsOf(store: string, locks: readonly string[]): Promise<Seed[]> {
  const digests = locks.flatMap((lock) => captured(textOf(lock), /integrity: sha512-([\w+/=]+)/g));
  const seeds: Seed[][] = [];
  for (const { name } of entriesOf(store)) {
    const top = join(store, name);
    const paths = existsSync(join(top, 'index.db')) ? await fromDatabase(top, digests) : fromFiles(top, digests);
    seeds.push([...new Set(paths)].map((path) => ['copy', join(name, path)]));
  }
  return seeds.flat();
}

const hexOf = (digest: string): string => Buffer.from(digest, 'base64').toString('hex');
const fileOf = (hex: string): string => join('files', hex.slice(0, 2), hex.slice(2));
const contentOf = (hex: string): string[] => [fileOf(hex), `${fileOf(hex)}-exec`];

/** Up to pnpm 10, each package has a file that lists its contents. */
function fromFiles(top: string, digests: readonly string[]): string[] {
  const indexes = digests.map(hexOf).flatMap((hex) => {
    const folder = join('index', hex.slice(0, 2));
    const named = entriesOf(join(top, folder)).filter(({ name }) => name.startsWith(hex.slice(2, 64)));
    return [`${fileOf(hex)}-index.json`, ...named.map(({ name }) => join(folder, name))];
  });
  return indexes.flatMap((index) => [
    ...captured(textOf(join(top, index)), /"sha512-([\w+/=]+)"/g).flatMap((digest) => contentOf(hexOf(digest))),
    index,
  ]);
}

async function fromDatabase(top: string, digests: readonly string[]): Promise<string[]> {
  const { DatabaseSync } = await loadSqlite();
  const database = new DatabaseSync(new URL('?immutable=1', pathToFileURL(join(top, 'index.db'))), { readOnly: true });
  try {
    const query = database.prepare("SELECT data FROM package_index WHERE key > ?1 AND key < ?1 || '~'");
    const rows = digests.flatMap((digest) => query.all(`sha512-${digest}`));
    const hexes = rows.flatMap(({ data }) => captured(Buffer.from(data).toString('latin1'), /([\da-f]{128})/g));
    return [...hexes.flatMap(contentOf), 'index.db'];
  } finally {
    database.close();
  }
}
