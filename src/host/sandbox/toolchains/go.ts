// Go keeps its record of checksums under GOPATH, which makefiles use to find programs. So its folders stay where they are.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cleanLines, isUnsafe, ONE_LINE } from './clean.ts';
import { copiesUnder, walk } from './seeds.ts';
import type { Seed, Toolchain } from './toolchain.ts';
import { entriesOf, textOf, type User, valuesIn } from './user.ts';

const fileOf = (user: User): string => user.path(user.env.GOENV || user.config('go/env'));

const setting = (user: User, name: string): string | undefined =>
  user.env[name] || valuesIn(textOf(fileOf(user)), new RegExp(name)).at(-1);

/** The user's own. A variable takes the place of those in the file. */
export const goFlagsOf = (user: User): string | undefined => setting(user, 'GOFLAGS');

const COMMANDS = /go (?:build|test|run|get|mod|vet|list|generate|install|tool|work|doc|fix)|gopls/;

export const go: Toolchain = {
  commands: COMMANDS,
  registry: { name: 'the Go module proxy', hosts: ['proxy.golang.org', 'sum.golang.org'] },

  configFiles: (user) => [
    {
      path: fileOf(user),
      clean: (text) =>
        cleanLines(text, ONE_LINE, (key, value) => key !== 'GOAUTH' && (key === 'GONOPROXY' || !isUnsafe(key, value))),
    },
  ],

  mirrors(user) {
    const checksums = setting(user, 'GOSUMDB') ?? 'sum.golang.org';
    const address = checksums.includes('://') ? checksums : `https://${checksums.split('+')[0]}`;
    return { instead: [setting(user, 'GOPROXY')], besides: checksums === 'off' ? [] : [address] };
  },

  prepare(command) {
    const { user } = command;
    const isNamed = command.runs(COMMANDS);
    if (!isNamed && command.find('go.mod').length === 0) return {};
    const packages = join(user.path(setting(user, 'GOPATH')?.split(delimiter)[0] || 'go'), 'pkg');
    if (!isNamed && !command.program('go') && !existsSync(packages)) return {};
    const [modules, checksums] = [
      user.path(setting(user, 'GOMODCACHE') || join(packages, 'mod')),
      join(packages, 'sumdb'),
    ];
    const seeds = (): Seed[] => [
      ...command.find('go.sum', 'go.work.sum').flatMap((path) => modulesIn(textOf(path))),
      ...copiesUnder(modules, 'cache/download/sumdb'),
      ...releasesIn(modules),
    ];
    return {
      caches: [
        { user: modules, mount: 'go-modules', seeds },
        { user: checksums, mount: 'go-checksums', seeds: () => copiesUnder(checksums, '') },
      ],
    };
  },
};

/** A build uses only what its go.sum names. Go unpacks the archives itself. */
function modulesIn(sums: string): Seed[] {
  const escaped = sums.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  return [...escaped.matchAll(/^(\S+) (v[^\s/]+)(\/go\.mod)? /gm)].flatMap(
    ([, module = '', version = '', isManifest]) =>
      (isManifest ? ['mod', 'info'] : ['zip', 'ziphash']).map(
        (ending): Seed => [
          ending === 'zip' ? 'link' : 'copy',
          join('cache/download', module, '@v', `${version}.${ending}`),
        ],
      ),
  );
}

/** The other versions of Go itself that it has fetched. */
function releasesIn(modules: string): Seed[] {
  const unpacked = entriesOf(join(modules, 'golang.org')).filter(({ name }) => name.startsWith('toolchain@'));
  return [
    ...unpacked.map(({ name }): Seed => ['link', join('golang.org', name)]),
    ...walk(
      modules,
      (path) => (/\.(?:zip|ziphash|mod|info)$/.test(path) ? 'link' : undefined),
      'cache/download/golang.org/toolchain',
    ),
  ];
}
