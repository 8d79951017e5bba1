// util/index.ts, service/client.ts and the files of plugin/ only re-export. esbuild would load all that one of them names as soon as any
// of it is used, so each import is pointed at the file that really has the name.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const BARREL = String.raw`'([./]+(?:util/index|plugin/\w+|service/client)\.ts)'`;
const STATIC = new RegExp(String.raw`^import \{([^}]*)\} from ${BARREL};`, 'gm');
const DYNAMIC = new RegExp(
  String.raw`(?<=(?:\{([^{}]*)\} = )?await import\()\s*${BARREL}(?=\s*\)(?:\s*\)\.(\w+))?)`,
  'g',
);

const namesIn = (list) => list.split(',').flatMap((item) => (/^\s*(?:type |$)/.test(item) ? [] : item.trim()));

export const directImports = {
  name: 'direct-imports',
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]src[\\/].*\.ts$/ }, ({ path }) => {
      if (path.includes('node_modules')) return undefined;
      const sourceOf = (name, specifier) => {
        const barrel = resolve(dirname(path), specifier);
        const exported = new RegExp(String.raw`^export \{[^}]*\b${/\w+/.exec(name)}\b[^}]*\} from '(.+)'`, 'm');
        const source = exported.exec(readFileSync(barrel, 'utf8'))?.[1];
        return JSON.stringify(source ? resolve(dirname(barrel), source) : barrel);
      };
      const contents = readFileSync(path, 'utf8')
        .replace(STATIC, (_all, list, specifier) =>
          namesIn(list)
            .map((name) => `import { ${name} } from ${sourceOf(name, specifier)};`)
            .join(''),
        )
        .replace(DYNAMIC, (all, list, specifier, member = '') => {
          const sources = new Set(namesIn(list ?? member).map((name) => sourceOf(name, specifier)));
          return sources.size === 1 ? [...sources][0] : all;
        });
      return { contents, loader: 'ts' };
    });
  },
};
