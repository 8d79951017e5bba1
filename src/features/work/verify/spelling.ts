// A check is kept as it would be typed in the project folder. These put it in other ways, minding its `cd`.
import { hostPath } from '../../../util/index.ts';
import type { Check } from './check.ts';

const MOVE = /^cd ([^\s'"$`~\\]+|'(?:[^']|'\\'')*') && /;

export const quoted = (word: string): string =>
  /^(?:~\/)?[\w@%+=:,./*-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** `command`, with the `cd` that takes a shell in `from` to `folder`. */
export const inFolder = (command: string, folder: string, from: string): string =>
  folder === from ? command : `cd ${quoted(hostPath.relative(from, folder))} && ${command}`;

function split(line: string, project: string): { folder: string; command: string } {
  const [move = '', word = '.'] = MOVE.exec(line) ?? [];
  const path = word.startsWith("'") ? word.slice(1, -1).replaceAll("'\\''", "'") : word;
  return { folder: hostPath.resolve(project, path), command: line.slice(move.length) };
}

/** One line that runs them all in turn, each with its variables. */
export function lineOf(checks: readonly Check[], project: string): string {
  let from = project;
  const lines = checks.map(({ command: line, variables }) => {
    const { folder, command } = split(line, project);
    const spelt = inFolder(variables ? `${variables} ${command}` : command, folder, from);
    from = folder;
    return spelt;
  });
  return lines.join(' && ');
}

/** The lines as they can be sent to a shell that is in `shell`, in any order. */
export function typedIn(shell: string, lines: readonly string[], project: string): string[] {
  const parts = lines.map((line) => split(line, project));
  const wanders = parts.length > 1 && parts.some(({ folder }) => folder !== shell);
  return parts.map(({ folder, command }) =>
    wanders ? `cd ${quoted(folder)} && ${command}` : inFolder(command, folder, shell),
  );
}
