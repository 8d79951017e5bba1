// What is measured. Each trial runs one entrant once, and gives figures by name. The model never makes it wait.
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../support.mjs';
import { LAST_WORD } from './lane.mjs';
import { residentMB } from './processes.mjs';

const RUN_LIMIT_MS = 180_000;
const STEP_LIMIT_MS = 1000;
const DELTAS = 26_000;
const DELTA_LENGTH = 8;
const SETTLE_MS = 8000;
const TYPED = 'q7q';

export async function oneAnswer(lane) {
  const { startedAt, exchanges, peakMB } = await lane.headless(() => LAST_WORD, RUN_LIMIT_MS);
  return {
    'Launch to first request, ms': exchanges[0].times.received - startedAt,
    'First request, KB': exchanges[0].bytes / 1000,
    'Peak memory, one answer, MB': peakMB,
  };
}

/** A step lasts from the end of a reply to the arrival of its result. Each command changes a file of the project. */
export async function shellSteps(lane, { steps }) {
  const { exchanges, peakMB } = await lane.headless(
    ({ result }, done) => {
      // The shell has to work the number out, so an agent that only quotes the command does not pass.
      if (done > 0 && !result?.includes(`done:${done}.`)) return `Step ${done} gave ${JSON.stringify(result)}.`;
      if (done === steps) return LAST_WORD;
      return lane.entrant.shell(`echo ${done} >> progress.txt; echo done:$((${done} + 1)).`);
    },
    RUN_LIMIT_MS + steps * STEP_LIMIT_MS,
  );
  const times = exchanges.slice(1).map(({ times }, at) => times.received - exchanges[at].times.answered);
  return {
    'Shell step, ms': median(times),
    'Shell step in the last tenth, ms': median(times.slice(-Math.ceil(steps / 10))),
    [`Peak memory, ${steps.toLocaleString('en')} steps, MB`]: peakMB,
  };
}

export async function longAnswer(lane) {
  const prose = ''.padEnd(
    DELTAS * DELTA_LENGTH - DELTA_LENGTH,
    'Markdown has **bold** words and `names` in its lines.\n',
  );
  const reply = { text: `${prose} ${LAST_WORD}`, pieceLength: DELTA_LENGTH };
  const { cpuMs } = await lane.headless(() => reply, RUN_LIMIT_MS);
  return { [`CPU for a ${DELTAS.toLocaleString('en')}-delta answer, ms`]: cpuMs };
}

/** The first screen is there once it names the model and has drawn what was typed. */
export async function firstScreen(lane) {
  const { shows } = lane.entrant;
  if (!shows) return {};
  return lane.inTerminal(async ({ terminal, startedAt, when }) => {
    // A program that asks for marked pastes has taken the keyboard. Sooner, the kernel would echo the keys.
    await when(() => terminal.emulator.modes.bracketedPasteMode && shows.test(terminal.screen()));
    terminal.type(TYPED);
    const readyAt = await when(() => terminal.screen().includes(TYPED));
    await sleep(SETTLE_MS);
    return {
      'Launch to first screen, ms': readyAt - startedAt,
      'Idle memory, all processes, MB': residentMB(terminal.child.pid),
    };
  });
}
