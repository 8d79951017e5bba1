// npm, pnpm, Yarn, Corepack and node-gyp.
import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { isObject, tryParseJson } from '../../../util/index.ts';
import { PROXY_URL } from '../network/proxy.ts';
import { cleanLines, isSwitchOrAddress, isUnsafe, NOTICE, ONE_LINE, withoutLogins } from './clean.ts';
import type { Invocation } from './invocation.ts';
import { preparePnpm } from './pnpm.ts';
import { linksAt } from './seeds.ts';
import type { Cache, Seed, Toolchain } from './toolchain.ts';
import { textOf, type User, valuesIn } from './user.ts';

const PUBLIC_URL = 'https://registry.npmjs.org';

/** The keys whose text is known to be harmless. */
const SAFE_KEY =
  /^(?:ca|ca\[\]|cafile|prefix|tag|before|loglevel|python|omit|include|install-strategy|replace-registry-host|allow-\S+|(?:save|init|fetch|network|node|package-import|resolution|min|minimum|audit)-\S+|\S*(?:hoist|registry|dir|path|shell|version)\S*)$/;

const cleanNpmrc = (text: string): string =>
  cleanLines(
    text,
    ONE_LINE,
    (key, value) =>
      /^@[\w.-]+:registry$/.test(key) ||
      (!/^\/\/|^_/.test(key) && !isUnsafe(key, value) && (SAFE_KEY.test(key) || isSwitchOrAddress(value))),
  );

async function cleanYaml(text: string): Promise<string> {
  const { load, dump } = await import('js-yaml');
  // Under these, the keys are the names of scopes and hosts.
  const isTable = (key: string): boolean => /^(?:npmScopes|npmRegistries|networkSettings|registries)$/.test(key);
  const clean = (value: unknown, parent: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => clean(item, parent));
    if (!isObject(value)) return typeof value === 'string' ? withoutLogins(value) : value;
    const kept = Object.entries(value).filter(
      // Told to always log in, Yarn would not even try without.
      ([key, inner]) => isTable(parent) || (key !== 'npmAlwaysAuth' && !isUnsafe(key, String(inner))),
    );
    return Object.fromEntries(kept.map(([key, inner]) => [withoutLogins(key), clean(inner, key)]));
  };
  return `# ${NOTICE}\n${dump(clean((/^\s*[^\s#]/m.test(text) && load(text)) || {}, ''))}`;
}

const npmrcOf = (user: User): string => user.path(user.variables(/^npm_config_userconfig$/i)[0] ?? '.npmrc');

/** The values that npm finds for a setting, of which it takes the first. */
const npmSettings = (user: User, key: string): string[] => [
  ...user.variables(new RegExp(`^npm_config_${key}$`, 'i')),
  ...valuesIn(textOf(npmrcOf(user)), new RegExp(key)),
];

export const node: Toolchain = {
  commands: /npm|pnpm|pnpx|yarn|corepack|node-gyp/,
  registry: { name: 'the npm registry', hosts: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'] },

  configFiles: (user) => [
    ...[
      npmrcOf(user),
      user.path('.npmrc'),
      user.path('.yarnrc'),
      user.config('pnpm/rc'),
      user.config('pnpm/auth.ini'),
    ].map((path) => ({ path, clean: cleanNpmrc })),
    ...[user.path('.yarnrc.yml'), user.config('pnpm/config.yaml')].map((path) => ({ path, clean: cleanYaml })),
  ],

  mirrors(user) {
    const text = node
      .configFiles(user)
      .map(({ path }) => textOf(path))
      .join('\n');
    return {
      instead: [
        ...user.variables(/^(?:p?npm_config_registry|YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER)$/i),
        ...valuesIn(text.replace(/^[ \t]+npmRegistryServer.*/gm, ''), /registry|npmRegistryServer/),
      ],
      besides: [
        ...user.variables(/^(?:npm_config_(?:@.+:registry|disturl)|COREPACK_NPM_REGISTRY)$/i),
        ...valuesIn(text, /@[\w.-]+:registry|npmRegistryServer|disturl/),
      ],
    };
  },

  prepare(command) {
    const { user, cache, hasProxy } = command;
    const pnpm = preparePnpm(command, npmrcOf(user));
    const [yarn, corepack] = [join(cache, 'yarn-global'), join(cache, 'node/corepack')];
    const proxies = ['npm_config_proxy', 'npm_config_https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'];
    const hasPinnedManager = (): boolean =>
      command.find('pnpm-lock.yaml', 'yarn.lock').length > 0 || command.runs(/pnpm|pnpx|yarn|corepack/);
    const downloaded = user.path(user.env.COREPACK_HOME || user.cache('node/corepack'));
    return {
      env: {
        ...pnpm.env,
        YARN_GLOBAL_FOLDER: yarn,
        COREPACK_HOME: corepack,
        ...Object.fromEntries(proxies.map((name) => [name, hasProxy ? PROXY_URL : undefined])),
      },
      caches: [
        ...(pnpm.caches ?? []),
        ...(command.runs(/npm (?:\S+ ){0,3}?(?:ci|i|install|add|update|rebuild)/) ? [npmCache(command)] : []),
        ...(command.runs(/yarn/) ? yarnCaches(command, yarn) : []),
        ...(command.runs(/npm|pnpm|yarn|node-gyp/) ? [linked(user.cache('node-gyp'), join(cache, 'node-gyp'), 1)] : []),
        // It stops if it can't save its answers there.
        ...(command.runs(/create[- ]next-app/)
          ? [{ user: user.config('create-next-app-nodejs'), mount: 'create-next-app' }]
          : []),
        ...(hasPinnedManager()
          ? [
              {
                user: downloaded,
                own: corepack,
                seeds: (): Seed[] => [['copy', 'lastKnownGood.json'], ...linksAt(downloaded, 3, 'v1')],
              },
            ]
          : []),
      ],
    };
  },
};

const linked = (user: string, own: string, depth: number): Cache => ({ user, own, seeds: () => linksAt(user, depth) });

function yarnCaches({ user, cache }: Invocation, own: string): Cache[] {
  const global = user.path(
    user.env.YARN_GLOBAL_FOLDER || (user.env.XDG_DATA_HOME ? user.data('yarn/berry') : '.yarn/berry'),
  );
  const classic = user.cache('yarn/v6');
  return [
    linked(join(global, 'cache'), join(own, 'cache'), 1),
    {
      user: classic,
      own: join(cache, 'yarn/v6'),
      seeds: () => linksAt(classic, 1).filter(([, name]) => name.startsWith('npm-')),
    },
  ];
}

/** npm's cache has too many files to take whole, so it gives what the project's lock files name. */
function npmCache(command: Invocation): Cache {
  const { user, cache } = command;
  const top = join(user.path(npmSettings(user, 'cache')[0] ?? '.npm'), '_cacache');
  const spread = (hex: string): string => join(hex.slice(0, 2), hex.slice(2, 4), hex.slice(4));
  const contents = (text: string): Seed[] =>
    Array.from(text.matchAll(/"integrity": ?"(sha\d+)-([\w+/=]+)/g), ([, algorithm = '', digest = '']) => [
      'copy',
      join('content-v2', algorithm, spread(Buffer.from(digest, 'base64').toString('hex'))),
    ]);
  const response = (url: string): Seed[] => {
    const key = createHash('sha256').update(`make-fetch-happen:request-cache:${url}`).digest('hex');
    const entry = join('index-v5', spread(key));
    return [['copy', entry], ...contents(textOf(join(top, entry)))];
  };
  const seeds = (): Seed[] => {
    const npmrcs = [npmrcOf(user), ...command.find('.npmrc')].map(textOf).join('\n');
    const registries = [...npmSettings(user, 'registry'), ...valuesIn(npmrcs, /(?:@\S+:)?registry/), PUBLIC_URL];
    const bases = [...new Set(registries.map((registry) => withoutLogins(registry).replace(/\/$/, '')))];
    const addressesOf = ([path, entry]: [string, unknown]): string[] => {
      if (!isObject(entry) || !entry.integrity) return [];
      const name = String(entry.name ?? path.replace(/.*node_modules\//, ''));
      const archives = bases.map((base) => `${base}/${name}/-/${basename(name)}-${entry.version}.tgz`);
      // Without its address, npm finds a package through the registry's page about it.
      const pages = bases.map((base) => `${base}/${name.replace('/', '%2f')}`);
      return [...new Set([...archives, ...(typeof entry.resolved === 'string' ? [entry.resolved] : pages)])];
    };
    return command.find('package-lock.json', 'npm-shrinkwrap.json').flatMap((lock) => {
      const text = textOf(lock);
      const parsed = tryParseJson(text);
      const packages = isObject(parsed) && isObject(parsed.packages) ? Object.entries(parsed.packages) : [];
      return [...contents(text), ...packages.flatMap(addressesOf).flatMap(response)];
    });
  };
  return { user: top, own: join(cache, 'npm/_cacache'), seeds };
}
