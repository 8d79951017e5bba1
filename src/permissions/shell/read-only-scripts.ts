// sed, awk and jq take programs of their own. Only the plainest of those count as reading.
import { type Arg, plain } from './words.ts';

/** The inside of a pattern between two `d`. Versions of sed differ on a `d` in brackets, so none may be there. */
const pattern = (d: string): string =>
  `(?:\\\\.|\\[\\^?[^\\]\\[\\n^${d}\\\\][^\\]\\[\\n${d}\\\\]*\\]|[^\\\\\\[\\n${d}])*`;
const ADDRESS = `(?:\\d+|\\$|/${pattern('/')}/)`;
const substitution = (d: string): string => `s[${d}]${pattern(d)}[${d}](?:\\\\.|[^\\\\\\n${d}])*[${d}][gpiI\\d]*`;
const RANGE = `(?:${ADDRESS}(?:,(?:${ADDRESS}|\\+\\d+))?)? ?!?`;
const ACTION = `(?:[pdq=]|\\{[pdq=](?:; ?[pdq=])*;?\\}|${[...'/|#,'].map(substitution).join('|')})`;
/** The spaces before a command belong to the separator alone, or a long script that fails would take for ever. */
const SED_COMMAND = `(?! )${RANGE}${ACTION}`;
const SED_SCRIPT = new RegExp(`^ *${SED_COMMAND}(?: *; *${SED_COMMAND})*[ ;]*$`);
const MAX_SCRIPT_CHARS = 2000;

export function isPlainSed(args: Arg[]): boolean {
  const scripts = args.flatMap((_arg, at) => (/^-[nEr]*e$/.test(args[at - 1]?.value ?? '') ? at : []));
  const isFlag = ({ value = '' }: Arg): boolean => value.startsWith('-');
  const first = args.findIndex((arg) => !isFlag(arg));
  const isPlainScript = (at: number): boolean => {
    const script = plain(args[at]) ?? '';
    return script.length < MAX_SCRIPT_CHARS && SED_SCRIPT.test(script);
  };
  return (
    args.filter(isFlag).every(({ value = '' }) => /^-(?:[nEr]*e|[nEr]+)$/.test(value)) &&
    [first, ...scripts].every(isPlainScript)
  );
}

export function isPlainAwk(args: Arg[]): boolean {
  let at = 0;
  while (/^-[Fv]/.test(plain(args[at]) ?? '')) at += /^-[Fv]$/.test(plain(args[at]) ?? '') ? 2 : 1;
  const program = plain(args[at]);
  const rest = args.slice(at + 1);
  if (program === undefined || program.startsWith('-') || args.slice(0, at).some((arg) => plain(arg) === undefined))
    return false;
  // Before the first print, `>` can only compare.
  const mayEscape =
    /system|getline|ENVIRON|ARGV|SYMTAB|[@\\]\s|@|print.*>/s.test(program) ||
    program.replaceAll('||', '').includes('|');
  return !mayEscape && !rest.some(({ value = '' }) => value.startsWith('-') || value.startsWith('/inet'));
}

export function isPlainJq(args: Arg[]): boolean {
  const filter = plain(args.find(({ value }) => !value?.startsWith('-')));
  const hasPlainFlags = args.every(
    ({ value = '' }) => !value.startsWith('-') || /^(?:-[rcesSjMC]+|--raw-output|--compact-output|--tab)$/.test(value),
  );
  return filter !== undefined && hasPlainFlags && !/(?<![.\w])(?:env|import|include|modulemeta)\b|ENV/.test(filter);
}
