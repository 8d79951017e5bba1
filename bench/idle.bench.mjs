// What the terminal UI uses while it waits for a key. A timer would show as context switches.
import { setTimeout as sleep } from 'node:timers/promises';
import { withProject } from './support.mjs';
import { markdown } from './terminal/content.mjs';
import { PROMPT, SCREENS, withTerminal } from './terminal/drive.mjs';

/** V8 collects garbage a few times by itself, some eight seconds after a process goes quiet. */
const SETTLE_MS = 12_000;
const WATCH_MS = 5000;

const watch = (files, hasTurn) =>
  withProject({ files, script: [markdown(3)] }, (project) =>
    withTerminal(project, [], async ({ sees, press, costOf }) => {
      await sees(PROMPT);
      if (hasTurn) await press('go\r', 'took ');
      await sleep(SETTLE_MS);
      const { bytes, ticks, switches } = await costOf(() => sleep(WATCH_MS));
      return `${bytes} bytes, ${ticks} CPU ticks, ${switches} context switches in ${WATCH_MS / 1000} s`;
    }),
  );

export default function () {
  // These are counts for each process, which the others don't disturb.
  return Promise.all(
    Object.entries(SCREENS).flatMap(([screen, files]) =>
      [false, true].map(async (hasTurn) => [
        `${screen}, ${hasTurn ? 'after a turn' : 'after launch'}`,
        await watch(files, hasTurn),
      ]),
    ),
  );
}
