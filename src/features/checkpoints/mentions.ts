// The names that a command, and the scripts that it runs, speak of.
import type { Host } from '../../core/host.ts';
import type { Activity } from './activity.ts';

const MAX_SCRIPT_BYTES = 256 * 1024;
const WORD = /[\p{L}\p{N}_.@+-]+/gu;
const COMMENT = /^\s*(?:#|\/\/|\/?\*).*/gm;
const WRITES =
  /write|append|truncat|save|dump|rename|unlink|remove|delete|\brm|\bmv\b|copy|mkdir|--fix|open\(.*['"][wa]/i;
/** As in `npm run test`, these name what to run and no file to make. */
const PROGRAM_AND_VERB = /^\s*(?:\w+=\S*\s+)*\S+(?:\s+run)?(?:\s+[a-z:-]+(?=\s|$))?/;

export interface Mentions {
  all: ReadonlySet<string>;
  /** Those in statements that look like writing. */
  writing: ReadonlySet<string>;
  /** The operands of the command itself. */
  operands: ReadonlySet<string>;
}

export const NO_MENTIONS: Mentions = { all: new Set(), writing: new Set(), operands: new Set() };

export async function mentionsOf({ text, scripts }: Activity, host: Host): Promise<Mentions> {
  const read = async (path: string): Promise<string> => {
    const info = await host.stat(path);
    return info?.kind === 'file' && info.size <= MAX_SCRIPT_BYTES
      ? Buffer.from(await host.readFile(path)).toString()
      : '';
  };
  const sources = [text, ...(await Promise.all(scripts.map((path) => read(path).catch(() => ''))))];
  const statements = sources.flatMap(statementsIn);
  const redirects = (line: string): string[] => line.match(/(?<![=-])>\s*\S+/g) ?? [];
  return {
    all: wordsIn(statements),
    writing: wordsIn(statements.flatMap((line) => (WRITES.test(line) ? line : redirects(line)))),
    operands: wordsIn(statementsIn(text).map((line) => line.replace(PROGRAM_AND_VERB, ''))),
  };
}

const statementsIn = (source: string): string[] => source.replace(COMMENT, '').split(/[\n;]|&&/);

const wordsIn = (lines: string[]): Set<string> => new Set(lines.join(' ').match(WORD));
