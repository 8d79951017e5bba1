import { join } from 'node:path';
import { globMatcher } from '../core/globs.ts';
import { displayPath } from '../core/paths.ts';
import { defineTool } from '../core/tool.ts';
import { assertUnmoved, effectOn, hiddenIn, locate, notFound } from './files/locate.ts';
import description from './glob.md';
import { ripgrep, TIMED_OUT } from './search/ripgrep.ts';

const MAX_SHOWN = 200;
const MAX_COUNTED = 20_000;

export const glob = defineTool({
  name: 'Glob',
  description,
  lean: false,
  inputSchema: {
    type: 'object',
    properties: {
      pattern: { type: 'string', minLength: 1 },
      path: { type: 'string', description: 'Folder to look in' },
    },
    required: ['pattern'],
  },
  async prepare({ pattern, path = '.' }, context) {
    // The fixed start of the pattern says where the search really is, which is what the gate must judge.
    const segments = pattern.split('/');
    const wild = segments.findIndex((segment) => /[*?[{(!]/.test(segment));
    const fixed = segments.slice(0, wild).join('/') || (pattern.startsWith('/') ? '/' : '.');
    const root = await locate(/^[/~]/.test(fixed) ? fixed : join(path, fixed), context);
    const rest = segments.slice(wild).join('/') || '**';
    const matches = await globMatcher([segments.length === 1 ? `**/${rest}` : rest]);

    return {
      summary: path === '.' ? pattern : `${pattern} in ${path}`,
      effects: [effectOn(root, 'read')],
      async run({ signal }) {
        await assertUnmoved(root, context);
        const info = await context.workspace.stat(root.realPath);
        if (!info) throw await notFound(root, context);
        if (info.kind !== 'folder') throw new Error(`${root.label} is not a folder.`);

        const isHidden = hiddenIn(root, context);
        const found: string[] = [];
        const onLine = (file: string): boolean => !matches(file) || isHidden(file) || found.push(file) < MAX_COUNTED;
        const { timedOut } = await ripgrep(
          { args: ['--files'], target: '.', cwd: root.realPath, signal, onLine },
          context,
        );
        const lines = found
          .sort()
          .slice(0, MAX_SHOWN)
          .map((file) => displayPath(join(root.path, file), context.cwd));
        if (found.length > MAX_SHOWN)
          lines.push(
            `[${MAX_SHOWN} of ${found.length}${found.length === MAX_COUNTED ? ' or more' : ''} files. Narrow the pattern.]`,
          );
        if (timedOut) lines.push(TIMED_OUT);
        return lines.join('\n') || 'No files match.';
      },
    };
  },
});
