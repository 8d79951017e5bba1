import type { ServiceKey } from '../core/context.ts';
import type { CheckRun, Receipt } from '../core/events.ts';
import type { Tone, View } from '../core/ui.ts';
import { oneLine, plural } from '../util/index.ts';

const PROSE =
  /\.(?:md|markdown|rst|adoc|txt|log|png|jpe?g|gif|webp|ico|pdf|docx?)$|(?:^|\/)(?:README|LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|COPYING|\.gitignore)$/i;
const CODE_AS_TEXT = /(?:^|\/)(?:CMakeLists|(?:requirements|constraints)[^/]*)\.txt$/;
const MAX_SHOWN_CHECKS = 3;
const MAX_NAMES_CHARS = 70;

type Facts = Omit<Receipt, 'verdict'>;

/** `close` is called as each turn ends, however it ends. */
export const RECEIPTS: ServiceKey<{ close(): Promise<Receipt | undefined> }> = { name: 'receipts' };

const isPass = ({ status, isCurrent }: CheckRun): boolean => status === 'passed' && isCurrent;

export const missingFrom = ({ required = [], checks }: Pick<Facts, 'required' | 'checks'>): string[] =>
  required.filter((command) => !checks.some((check) => check.command === command && isPass(check)));

/** Prose, pictures and logs. */
export const isProse = (path: string): boolean => PROSE.test(path) && !CODE_AS_TEXT.test(path);

/** The changed code that no check that passed has looked at. */
export function unreached({ files, checks }: Pick<Facts, 'files' | 'checks'>): string[] {
  const passes = checks.filter(isPass);
  const isReached = (file: string): boolean =>
    passes.some(
      ({ folder, paths = folder ? [folder] : undefined }) =>
        paths?.some((path) => `${file}/`.startsWith(`${path}/`)) ?? true,
    );
  return files.filter((file) => !isProse(file) && !/^(?:\/|\w:)/.test(file) && !isReached(file));
}

export function withVerdict(facts: Facts): Receipt {
  const failures = facts.checks.filter(({ status }) => status === 'failed');
  if (failures.some(({ isCurrent }) => isCurrent)) return { verdict: 'failed', ...facts };
  const isComplete = (facts.required ? missingFrom(facts) : unreached(facts)).length === 0;
  // A run whose status was not seen may have failed.
  const isClean = facts.checks.every(({ status }) => status === 'passed' || status === 'unavailable');
  if (isClean && facts.checks.some(isPass) && isComplete) return { verdict: 'passed', ...facts };
  return { verdict: facts.hasCodeChanges || facts.isPartial ? 'unchecked' : 'no_code', ...facts };
}

/** One receipt for two turns in a row. */
export function mergeReceipts(first: Receipt | undefined, second: Receipt): Receipt {
  if (!first) return second;
  const { verdict: _, ...facts } = second;
  const hasMoved = second.hasCodeChanges || second.isPartial;
  const isMended = ({ status, command }: CheckRun): boolean =>
    status !== 'passed' && second.mended?.includes(command) === true;
  const earlier = first.checks
    .filter(
      ({ command }) => !second.checks.some((check) => check.command === command && check.status !== 'unavailable'),
    )
    .map((check) => ({ ...check, isCurrent: check.isCurrent && !hasMoved }))
    .filter((check) => check.isCurrent || !isMended(check));
  return withVerdict({
    ...facts,
    files: [...new Set([...first.files, ...second.files])].sort(),
    hasCodeChanges: first.hasCodeChanges || second.hasCodeChanges,
    checks: [...earlier, ...second.checks],
    ...(first.isPartial && { isPartial: true }),
  });
}

type Line = [text: string, tone: Tone];

/** A few lines, however much was done. Nothing where no file is known to have changed. */
export function receiptView(receipt: Receipt | undefined): Extract<View, { kind: 'text' }> | undefined {
  if (!receipt?.files.length) return undefined;
  const { files, checks, verdict, isPartial } = receipt;
  const weight = (check: CheckRun): number =>
    check.status === 'unavailable' ? -1 : (check.status === 'failed' ? 2 : 0) + Number(check.isCurrent);
  const shown = new Set(checks.toSorted((a, b) => weight(a) - weight(b)).slice(-MAX_SHOWN_CHECKS));
  const lines: Line[] = [[`Changed ${plural(files.length, 'file')}: ${namesOf(files)}`, 'muted']];
  if (isPartial) lines.push(['What commands changed is not known: no checkpoint covered them.', 'muted']);
  for (const check of checks) if (shown.has(check)) lines.push(lineOf(check, isPartial));
  if (checks.length > shown.size) lines.push([`… ${plural(checks.length - shown.size, 'more check')}`, 'muted']);
  const missing = missingFrom(receipt).filter((command) => !checks.some((check) => check.command === command));
  if (verdict === 'unchecked' && missing.length > 0) lines.push([`! Not run: ${oneLine(missing.join(', '))}`, 'warn']);
  else if (verdict === 'unchecked' && checks.every(({ status }) => status === 'unavailable'))
    lines.push(['! No check was run', 'warn']);
  else if (verdict === 'unchecked' && checks.some(isPass) && unreached(receipt).length > 0)
    lines.push([`! No check reached ${namesOf(unreached(receipt))}`, 'warn']);
  return { kind: 'text', text: lines.map(([text]) => text).join('\n'), tones: lines.map(([, tone]) => tone) };
}

function namesOf(files: readonly string[]): string {
  const names: string[] = [];
  for (const file of files) {
    if (names.length > 0 && [...names, file].join(', ').length > MAX_NAMES_CHARS) break;
    names.push(oneLine(file));
  }
  return names.join(', ') + (names.length < files.length ? ` and ${files.length - names.length} more` : '');
}

function lineOf({ command, status, isCurrent }: CheckRun, isPartial = false): Line {
  const name = oneLine(command, 80);
  if (status === 'unavailable') return [`– ${name} is unavailable: its tool is not installed`, 'muted'];
  if (status === 'unknown') return [`? ${name} ran, but its exit status was not seen`, 'warn'];
  if (!isCurrent) return [`! ${name} ${status}, but files ${isPartial ? 'may have ' : ''}changed afterwards`, 'warn'];
  return status === 'passed'
    ? [`✓ ${name} passed on the final state`, 'good']
    : [`✗ ${name} failed on the final state`, 'bad'];
}
