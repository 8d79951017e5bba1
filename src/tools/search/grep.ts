import { relative, resolve } from 'node:path';
import type { Context } from '../../core/extension.ts';
import { bracketReadings } from '../../core/globs.ts';
import { isLean } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import type { Action } from '../../core/tool.ts';
import { assertUnmoved, effectOn, hiddenIn, locate, notFound } from '../files/locate.ts';
import { maxResultBytes } from '../fit-output.ts';
import type { GrepInput } from '../grep.ts';
import { ripgrep, TIMED_OUT } from './ripgrep.ts';

const DEFAULT_HEAD_LIMIT = 250;
const MAX_COLUMNS = 500;
/** What ripgrep puts where it has cut a longer line. */
const CUT_OFF = ' [... ';
/** The one line about a file in which no NUL ends the path. */
const BINARY_NOTICE = /^(.*): (?:WARNING: stopped searching binary file|binary file matches)/;

export async function prepareGrep(given: GrepInput, context: Context): Promise<Action> {
  // A lean model is not told of the modes.
  const input: GrepInput = isLean(context.model) ? { output_mode: 'content', ...given } : given;
  const { pattern, path = '.', head_limit: limit = DEFAULT_HEAD_LIMIT, offset = 0 } = input;
  const root = await locate(path, context);
  return {
    summary: `"${pattern}"${root.label === '.' ? '' : ` in ${root.label}`}`,
    effects: [effectOn(root, 'read')],
    async run({ signal }) {
      await assertUnmoved(root, context);
      const info = await context.workspace.stat(root.realPath);
      if (!info) throw await notFound(root, context);
      if (info.kind === 'special') throw new Error(`${root.label} is a device, pipe or socket, not a file.`);

      const lines: string[] = [];
      let [passed, bytes, hasMore] = [0, 0, false];
      const isHidden = hiddenIn(root, context);
      const isList = (input.output_mode ?? 'files_with_matches') === 'files_with_matches';
      const onLine = (marked: string): boolean => {
        const [file = '', rest] = marked.split(/\0(.*)/s);
        const named = isList || rest !== undefined ? file : BINARY_NOTICE.exec(file)?.[1];
        if (named !== undefined && isHidden(relative(root.path, resolve(context.cwd, named)))) return true;
        const line = rest === undefined ? file : `${file}${/^\d+-/.test(rest) ? '-' : ':'}${rest}`;
        if (line === '--' && (passed === 0 || lines.at(-1) === '--')) return true;
        if (passed++ < offset) return true;
        bytes += Buffer.byteLength(line) + 1;
        hasMore = (limit > 0 && lines.length === limit) || bytes > maxResultBytes(context);
        if (!hasMore) lines.push(line);
        return !hasMore;
      };
      // A file named "-" would be taken for standard input.
      const target = root.label === '-' ? './-' : root.label;
      const { timedOut } = await ripgrep(
        {
          args: [...argumentsFor(input), ...filtersFor(input, target, context.cwd)],
          target,
          cwd: context.cwd,
          signal,
          onLine,
        },
        context,
      );
      if (lines.at(-1) === '--' && !hasMore) lines.pop();
      if (hasMore) lines.push(`[There is more. Continue with offset ${offset + lines.length}, or narrow the search.]`);
      if (timedOut) lines.push(TIMED_OUT);
      const nothing =
        passed > 0 ? `Offset ${offset} is past the end: the search gives ${plural(passed, 'line')}.` : 'No matches.';
      const text = lines.join('\n');
      const hasPieces = input['-o'] || text.includes(CUT_OFF);
      if (hasPieces) await context.secrets.afterCall({ text, paths: [root.path], cwd: context.cwd, hasPieces });
      return { content: text || nothing, paged: true };
    },
  };
}

function argumentsFor(input: GrepInput): string[] {
  const option = (name: string, value: unknown): string[] =>
    value === undefined || value === '' ? [] : [`--${name}=${value}`];
  const mode = {
    files_with_matches: ['--files-with-matches'],
    // A NUL ends each path, which can then be told from what follows.
    count: ['--count', '--null'],
    content: [
      '--null',
      input['-n'] === false ? '--no-line-number' : '--line-number',
      ...option('context', input['-C'] ?? input.context),
      ...option('before-context', input['-B']),
      ...option('after-context', input['-A']),
      ...(input['-o'] ? ['--only-matching'] : []),
    ],
  }[input.output_mode ?? 'files_with_matches'];
  return [
    ...mode,
    // Paging by offset needs the same order every time.
    '--sort=path',
    '--no-heading',
    '--crlf',
    `--max-columns=${MAX_COLUMNS}`,
    '--max-columns-preview',
    ...(input['-i'] ? ['--ignore-case'] : []),
    ...(input.multiline ? ['--multiline', '--multiline-dotall'] : []),
    `--regexp=${input.pattern}`,
  ];
}

/** `glob` may list several patterns, set apart by spaces or commas. In a path, a space after a plain word is part of a name. */
function patternsIn(glob: string, cwd: string): string[] {
  const relative = glob.replaceAll(`${cwd}/`, './');
  const patterns: string[] = [];
  let isOpen = false;
  for (const [, gap = '', word = ''] of relative.matchAll(/([\s,]*)((?:\{[^}]*\}|\[[^\]]*\]|\\.|[^\s,])+)/g)) {
    patterns.push(isOpen && !gap.includes(',') ? patterns.pop() + gap + word : word);
    isOpen = relative.includes('/') && !/(?:[*}/]|\.\w+)$/.test(word);
  }
  return patterns.flatMap((one) => bracketReadings(one.replace(/^(!?)\.\//, '$1')));
}

/** Given with `type`, `glob` has the last word. */
function filtersFor({ glob = '', type }: GrepInput, target: string, cwd: string): string[] {
  const globs = patternsIn(glob, cwd);
  const names = globs.map((one) => one.replace(/^\*\*\//, ''));
  // A glob overrides ignore files and a type does not, so patterns for names alone are given as a type.
  if (!type && names.length > 0 && names.every((name) => !/^!|[/:]/.test(name)))
    return [...names.map((name) => `--type-add=wanted:${name}`), '--type=wanted'];
  // Ripgrep matches from the project folder, but the pattern may be meant from the folder that is searched.
  const anchored = globs.map((one) => (target === '.' ? one : one.replace(/^(!?)(?=[^/!].*\/.)/, '$1**/')));
  return [...anchored.map((one) => `--glob=${one}`), ...(type ? [`--type=${type}`] : [])];
}
