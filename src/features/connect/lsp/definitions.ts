import { extname } from 'node:path';
import { type Context, type Plugin, pluginsOf, type Setup, withVariables } from '../../../plugin/index.ts';
import { findFault, type Infer, isObject, type JsonObject, own } from '../../../util/index.ts';

export interface Definition {
  name: string;
  source: string;
  /** The first that is installed is used. */
  programs: { command: string; args: string[]; needsTypeScript7?: boolean }[];
  extensionToLanguage: Record<string, string>;
  /** Files that mark a project's root, the most telling first. */
  rootMarkers: string[];
  install?: string;
  env?: Record<string, string>;
  initializationOptions?: unknown;
  settings?: JsonObject;
  workspaceFolder?: string;
  startupTimeout?: number;
  requestTimeout?: number;
  /** `false` keeps its errors out of the results of edits. */
  diagnostics?: boolean;
  /** A plugin's own, which the sandbox must not hide. */
  folders?: string[];
}

export interface Definitions {
  /** For an extension that several claim, the first counts. */
  usable: Definition[];
  broken: { name: string; source: string; fault: string }[];
}

export const BUILT_IN = 'built in';

const BUILT_INS: Definition[] = [
  {
    name: 'typescript',
    source: BUILT_IN,
    programs: [
      { command: 'tsc', args: ['--lsp', '--stdio'], needsTypeScript7: true },
      { command: 'typescript-language-server', args: ['--stdio'] },
    ],
    extensionToLanguage: {
      '.ts': 'typescript',
      '.mts': 'typescript',
      '.cts': 'typescript',
      '.tsx': 'typescriptreact',
      '.js': 'javascript',
      '.mjs': 'javascript',
      '.cjs': 'javascript',
      '.jsx': 'javascriptreact',
    },
    // A lock file is at the top of a monorepo, and one server handles all the packages under it.
    rootMarkers: ['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'package.json', 'tsconfig.json'],
    install: 'npm install -g typescript@7 (or, to use an older TypeScript, npm install -g typescript-language-server)',
  },
  {
    name: 'python',
    source: BUILT_IN,
    programs: ['pyright-langserver', 'basedpyright-langserver'].map((command) => ({ command, args: ['--stdio'] })),
    extensionToLanguage: { '.py': 'python', '.pyi': 'python' },
    rootMarkers: ['pyrightconfig.json', 'pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'],
    install: 'npm install -g pyright',
  },
  {
    name: 'go',
    source: BUILT_IN,
    programs: [{ command: 'gopls', args: [] }],
    extensionToLanguage: { '.go': 'go' },
    rootMarkers: ['go.work', 'go.mod'],
    settings: { gopls: { symbolScope: 'workspace' } },
    install: 'go install golang.org/x/tools/gopls@latest',
  },
  {
    name: 'rust',
    source: BUILT_IN,
    programs: [{ command: 'rust-analyzer', args: [] }],
    extensionToLanguage: { '.rs': 'rust' },
    rootMarkers: ['Cargo.lock', 'Cargo.toml'],
    install: 'rustup component add rust-analyzer rust-src',
  },
];

const strings = { type: 'array', items: { type: 'string' } } as const;
const stringsByName = { type: 'object', additionalProperties: { type: 'string' } } as const;
const milliseconds = { type: 'integer', minimum: 1, maximum: 600_000 } as const;

const ENTRY = {
  type: 'object',
  properties: {
    command: { type: 'string', minLength: 1 },
    args: strings,
    extensionToLanguage: stringsByName,
    rootMarkers: strings,
    install: { type: 'string' },
    env: stringsByName,
    initializationOptions: {},
    settings: { type: 'object' },
    workspaceFolder: { type: 'string' },
    startupTimeout: milliseconds,
    requestTimeout: milliseconds,
    diagnostics: { type: 'boolean' },
    transport: { enum: ['stdio'] },
  },
} as const;

export const definitionsOf = async (context: Context): Promise<Definitions> =>
  readDefinitions(context.setup, await pluginsOf(context));

/** Settings outrank plugins, which outrank what is built in. An entry amends an earlier one of its name. */
export async function readDefinitions(setup: Setup, plugins: readonly Plugin[]): Promise<Definitions> {
  const sources: { source: string; entries: unknown; variables?: Plugin['variables'] }[] = [
    ...plugins.map(({ name, lspServers, variables }) => ({ source: `plugin ${name}`, entries: lspServers, variables })),
    ...setup.layers.map(({ source, values }) => ({ source, entries: values.lspServers })),
  ];
  let usable = BUILT_INS;
  const broken: Definitions['broken'] = [];
  for (const { source, entries, variables = {} } of sources) {
    for (const [name, entry] of Object.entries(isObject(entries) ? entries : {})) {
      const others = usable.filter((other) => other.name !== name);
      const earlier = usable.find((other) => other.name === name);
      const fault = entry === false ? undefined : await faultOf(entry, earlier);
      if (fault) broken.push({ name, source, fault });
      else if (entry === false) usable = others;
      else {
        const filled = expand(entry, { ...variables, CLAUDE_PROJECT_DIR: setup.root }) as Infer<typeof ENTRY>;
        const { command, args, ...rest } = filled;
        const programs = command ? [{ command, args: [] }] : (earlier?.programs ?? []);
        const definition = {
          extensionToLanguage: {},
          rootMarkers: [],
          ...earlier,
          ...rest,
          name,
          source,
          programs: programs.map((program) => ({ ...program, args: args ?? program.args })),
          folders: [
            ...(earlier?.folders ?? []),
            ...[variables.CLAUDE_PLUGIN_ROOT ?? [], variables.CLAUDE_PLUGIN_DATA ?? []].flat(),
          ],
        };
        usable = [definition, ...others];
      }
    }
  }
  return { usable, broken };
}

async function faultOf(entry: unknown, earlier: Definition | undefined): Promise<string | undefined> {
  const fault = await findFault(earlier ? ENTRY : { ...ENTRY, required: ['command', 'extensionToLanguage'] }, entry);
  return fault && `${fault.path.join('.') || 'it'} ${fault.problem}`;
}

function expand(value: unknown, variables: Plugin['variables']): unknown {
  return JSON.parse(JSON.stringify(value), (_key, item) =>
    typeof item === 'string' ? withVariables(item, variables) : item,
  );
}

export const languageOf = ({ extensionToLanguage }: Definition, path: string): string | undefined =>
  own(extensionToLanguage, extname(path)) ?? own(extensionToLanguage, extname(path).toLowerCase());
