import { type FileDiff, type ItemOf, type Outcome, textOf } from '../../../service/client.ts';
import { foldRedraws, formatDuration, sanitize, tailOf } from '../../../util/index.ts';
import { breakAtEdge, clip, pad, plain, revealed, visibleWidth, wrap } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Colour } from '../look/theme.ts';
import { diffHeading, diffRows } from './diff.ts';
import type { Block } from './scrollback.ts';
import { renderView } from './view.ts';

const LIVE_LINES = 6;
const LIVE_CHARS = 4096;
const FOLDED_OUTPUT_LINES = 3;
const FOLDED_COMMAND_ROWS = 4;
const FOLDED_DIFF_ROWS = 30;
/** Outcomes line up here on a wide screen, where the edge would be too far from what they are about. */
const STATUS_COLUMN = 80;

const OUTCOMES: Record<Outcome, [word: string, colour: Colour]> = {
  ok: ['done', 'good'],
  failed: ['failed', 'bad'],
  refused: ['refused', 'warn'],
  skipped: ['not run', 'muted'],
  interrupted: ['interrupted', 'warn'],
};
const CHANGES: Record<FileDiff['change'], string> = { created: 'created', edited: 'applied', deleted: 'deleted' };

/** One call: what it is, how it is going or how it went, and what it printed or changed. */
export class ToolCard implements Block {
  /** It is replaced when the call ends. */
  call: ItemOf<'call'>;
  #output = '';
  #lineCount = 0;

  constructor(call: ItemOf<'call'>) {
    this.call = call;
  }

  get isDone(): boolean {
    return this.call.status !== 'running';
  }

  addOutput(text: string): void {
    this.#lineCount += text.split('\n').length - 1;
    this.#output = tailOf(this.#output + text, LIVE_CHARS);
  }

  render(width: number, look: Look): string[] {
    const { theme, t, isExpanded } = look;
    const { status: outcome, result, decision, by, ms, time } = this.call;
    if (outcome === 'running') {
      const status = theme.accent(t(`running ${formatDuration(Date.now() - time, 0)}`));
      const lines = linesIn(foldRedraws(this.#output));
      return [
        ...withStatus(this.#heading(width, look), status, width),
        ...lastLines(lines, this.#lineCount, LIVE_LINES, width, look),
      ];
    }
    const view = result?.view;
    const text = decision?.allowed === false ? t(decision.reason) : textOf(result?.message.content ?? [], '\n');
    if (outcome === 'ok' && view?.kind === 'diff') return view.files.flatMap((file) => changeCard(file, width, look));

    const [word, colour] = OUTCOMES[outcome] ?? OUTCOMES.failed;
    const status = theme[colour](t(word)) + (ms >= 1000 ? theme.muted(` ${formatDuration(ms)}`) : '');
    const heading = withStatus(this.#heading(width, look), status, width);
    if (view) return [...heading, ...renderView(view, width - 2, look).map((row) => `  ${row}`)];
    const lines = outcome === 'skipped' ? [] : linesIn(text);
    const isWhole = outcome !== 'ok' || isExpanded || by === 'user';
    const body = isWhole
      ? lines.flatMap((line) => wrapOutput(line, width - 4)).map((row) => barred(row, look))
      : lastLines(lines, 0, FOLDED_OUTPUT_LINES, width, look);
    return [...heading, ...body];
  }

  #heading(width: number, { theme, isExpanded }: Look): string[] {
    const { tool, summary, command } = this.call;
    if (command === undefined)
      return wrap(`${theme.bold(plain(titleOf(tool)))} ${summary === tool ? '' : plain(summary)}`.trimEnd(), width);
    const rows = revealed(isExpanded ? command : command.slice(0, 2000))
      .trim()
      .split('\n')
      .flatMap((line) => breakAtEdge(line, width - 2));
    const kept =
      isExpanded || rows.length <= FOLDED_COMMAND_ROWS ? rows : [...rows.slice(0, FOLDED_COMMAND_ROWS - 1), '…'];
    return kept.map((row, at) => (at === 0 ? theme.accent('$ ') : '  ') + theme.bold(row));
  }
}

/** An MCP tool is `server/tool`. */
const titleOf = (tool: string): string => tool.replace(/^mcp__(.+?)__/, '$1/');

const linesIn = (text: string): string[] => (text.trim() === '' ? [] : sanitize(text).trimEnd().split('\n'));

const barred = (row: string, { theme }: Look): string => `  ${theme.rule('│')} ${row}`.trimEnd();

/** Sentences are broken between words. A line with few spaces is data, and is broken at the edge. */
const wrapOutput = (line: string, width: number): string[] =>
  line.length < 2000 && line.includes(' ') ? wrap(line, width) : breakAtEdge(line, width);

function lastLines(lines: string[], atLeast: number, count: number, width: number, look: Look): string[] {
  const hidden = Math.max(atLeast, lines.length) - count;
  const kept = hidden > 1 ? [look.t(`… ${hidden} lines`), ...lines.slice(-count)] : lines;
  return kept.map((line) => barred(look.theme.muted(clip(line.slice(0, width * 4), width - 4)), look));
}

function withStatus([first = '', ...rest]: string[], status: string, width: number): string[] {
  const cells = visibleWidth(status);
  const last = rest.at(-1) ?? first;
  const above = [first, ...rest].slice(0, -1);
  const column = Math.min(width, STATUS_COLUMN) - cells;
  if (visibleWidth(last) + 2 + cells > width) return [...above, last, pad('', column) + status];
  return [...above, pad(`${last}  `, column) + status];
}

function changeCard(file: FileDiff, width: number, look: Look): string[] {
  const rows = diffRows(file, width, look);
  const hidden = look.isExpanded ? 0 : rows.length - FOLDED_DIFF_ROWS;
  return [
    ...withStatus(wrap(diffHeading(file, look), width), look.theme.good(look.t(CHANGES[file.change])), width),
    ...(hidden > 1
      ? [
          ...rows.slice(0, FOLDED_DIFF_ROWS),
          look.theme.muted(clip(`  ${look.t(`… ${hidden} more lines (ctrl+o)`)}`, width)),
        ]
      : rows),
  ];
}
