// The names that a command, and the scripts that it runs, speak of.
import { readSmallText } from '../../../plugin/files.ts';
import type { Host } from '../../../plugin/index.ts';
import { fitsWildcards } from '../../../plugin/rules.ts';
import { hostPath, isObject, tryParseJson } from '../../../util/index.ts';
import type { Activity } from './activity.ts';

const MAX_SCRIPT_BYTES = 256 * 1024;
const WORD = /[\p{L}\p{N}_.@+*-]+/gu;
const COMMENT = /^\s*(?:#|\/\/|\/?\*).*/gm;
/** The part of a name that is worked out as it runs: `$n`, `${n}`, `{n}` or `" + n`. */
const VARIABLE = /\$\w+|\$?\{\w+\}|\$\(\(.*?\)\)|["'] ?\+ ?\w+(?: ?\+ ?["'])?/g;
const WRITES =
  /write|append|truncat|save|dump|rename|unlink|remove|delete|\brm|\bmv\b|copy|mkdir|--fix|^\+\+\+ |open\(.*['"][wa]|\b(?:cp|touch|tee|chmod|dd|sed -i|perl -\w*i)\b/i;
/** As in `npm run test`, these name what to run and no file to make. */
const PROGRAM_AND_VERB = /^\s*(?:\w+=\S*\s+)*\S+(?:\s+run)?(?:\s+[a-z:-]+(?=\s|$))?/;

type Names = (name: string) => boolean;

export interface Mentions {
  anywhere: Names;
  /** In a statement that looks like writing. */
  forWriting: Names;
  /** Among the operands of the command itself. */
  asOperand: Names;
  /** The git subcommands in its scripts. */
  git: string[];
}

export const NO_MENTIONS: Mentions = {
  anywhere: () => false,
  forWriting: () => false,
  asOperand: () => false,
  git: [],
};

export async function mentionsOf(activity: Activity, host: Host): Promise<Mentions> {
  const scripts = await scriptsOf(activity, host);
  const statements = [activity.text, ...scripts].flatMap(statementsIn);
  const redirects = (line: string): string[] => line.match(/(?<![=-])>\s*[^\s&]\S*/g) ?? [];
  const writing = statements.flatMap((line) => (WRITES.test(line) ? line : redirects(line)));
  // What a loop goes over is what its body writes, if that is a bare variable.
  const isIndirect = writing.some((line) => /\s["']?\*["']?(?:\s|$)/.test(line));
  return {
    anywhere: namesIn(statements),
    forWriting: namesIn([...writing, ...statements.filter((line) => isIndirect && /^\s*for \w+ in /.test(line))]),
    asOperand: namesIn(statementsIn(activity.text).map((line) => line.replace(PROGRAM_AND_VERB, ''))),
    git: scripts.flatMap((script) => script.replace(COMMENT, '').match(/(?<=\bgit )[a-z][a-z-]+/g) ?? []),
  };
}

/** The files that it runs, and the `package.json` scripts with the files that those run. */
async function scriptsOf({ text, scripts, project }: Activity, host: Host): Promise<string[]> {
  const read = async (path: string): Promise<string> => (await readSmallText(path, host, MAX_SCRIPT_BYTES)) ?? '';
  const names = text.match(/(?<=\b(?:npm|pnpm|yarn|bun) (?:run )?)[\w:-]+/g) ?? [];
  const manifest = names.length > 0 ? tryParseJson(await read(`${project}/package.json`)) : undefined;
  const all = isObject(manifest) && isObject(manifest.scripts) ? manifest.scripts : {};
  const bodies = names.map((name) => all[name]).filter((body) => typeof body === 'string');
  const run = bodies.flatMap((body) => body.match(/(?<=\b(?:node|tsx|(?:ba)?sh|python3?) )[\w./][\w./-]*/g) ?? []);
  return [
    ...bodies,
    ...(await Promise.all([...scripts, ...run.map((name) => hostPath.resolve(project, name))].map(read))),
  ];
}

const statementsIn = (source: string): string[] =>
  source
    .replace(COMMENT, '')
    .replace(VARIABLE, '*')
    .split(/[\n;]|&&/);

/** A pattern counts only if it says something of the name, as `*.log` does and `*` does not. */
function namesIn(lines: string[]): Names {
  const words = new Set(lines.join(' ').match(WORD));
  const patterns = [...words].filter((word) => word.includes('*') && /[\p{L}\p{N}]/u.test(word));
  return (name) => words.has(name) || patterns.some((pattern) => fitsWildcards(pattern, name));
}
