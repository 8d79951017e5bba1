// Gives the keyboard and the screen to a job. Its screen is drawn from cells, so none of its escapes reach the terminal.
import type { HeldTerminal } from '../../../service/client.ts';
import { deferred, onAbort } from '../../../util/index.ts';
import { clip, plain } from '../look/layout.ts';
import type { Look } from '../look/look.ts';

/** Ctrl+], as in telnet. */
const LEAVE_KEY = '\x1d';
const FRAME_MS = 16;
const ENTER = '\x1b[?1049h\x1b[?7l';
const EXIT = '\x1b[0m\x1b[?1l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const NOTICE_MS = 500;

export interface Around {
  look: Look;
  /** Aborts when harness is to end. */
  ending: AbortSignal;
  /** A question waits behind the job's screen. */
  isAsking(): boolean;
}

/** The caller has let go of the terminal. Resolves when the user leaves, or the job ends. */
export async function takeOver(job: HeldTerminal, { look: { theme, t }, ending, isAsking }: Around): Promise<void> {
  const { stdin, stdout } = process;
  const over = deferred<unknown>();
  let shown: string[] = [];
  let timer: NodeJS.Timeout | undefined;

  const draw = (): void => {
    timer = undefined;
    const { rows, cursor, hasApplicationCursor, hasBracketedPaste } = job.frame();
    const height = stdout.rows - 1;
    // A far job's screen may be taller than this one.
    const top = Math.max(0, cursor.row + 1 - height);
    const hint = t(
      job.isOver() ? 'it has ended' : isAsking() ? 'Waiting for your answer' : 'your keys are kept from the model',
    );
    const bar = theme.accent(clip(`${t('ctrl+] leaves')} · ${hint} · ${plain(job.title)}`, stdout.columns));
    const lines = [...Array.from({ length: height }, (_, row) => rows[top + row] ?? ''), bar];
    const changed = lines.map((line, row) => (line === shown[row] ? '' : `\x1b[${row + 1}H\x1b[2K${line}`));
    const modes = `\x1b[?1${hasApplicationCursor ? 'h' : 'l'}\x1b[?2004${hasBracketedPaste ? 'h' : 'l'}`;
    stdout.write(`${changed.join('')}${modes}\x1b[${cursor.row - top + 1};${cursor.column + 1}H\x1b[?25h`);
    shown = lines;
  };
  const drawSoon = (): void => {
    timer ??= setTimeout(draw, FRAME_MS);
  };
  const fit = (): void => {
    job.resize({ columns: stdout.columns, rows: Math.max(2, stdout.rows - 1) });
    shown = [];
    drawSoon();
  };
  const onKeys = (data: string | Buffer): void => {
    const [keys = '', rest] = data.toString().split(LEAVE_KEY);
    if (keys) job.type(keys);
    if (rest !== undefined) over.resolve(undefined);
  };
  const restore = (): void => void stdout.write(EXIT);

  const { isRaw } = stdin;
  const notices = setInterval(drawSoon, NOTICE_MS);
  const stopWatching = onAbort(ending, () => over.resolve(undefined));
  stdin.setRawMode(true).on('data', onKeys).resume();
  stdout.on('resize', fit).write(ENTER);
  process.prependListener('exit', restore);
  job.onChange(drawSoon);
  fit();
  try {
    await Promise.race([over.promise, job.ended]);
  } finally {
    job.onChange(() => {});
    clearTimeout(timer);
    clearInterval(notices);
    stopWatching();
    process.off('exit', restore);
    stdout.off('resize', fit);
    restore();
    stdin.off('data', onKeys).pause().setRawMode(isRaw);
  }
}
