// What the terminal UI uses while it waits for a key. A timer would show as context switches in second after second.
import { setTimeout as sleep } from 'node:timers/promises';
import { repeat, withProject } from './support.mjs';
import { markdown } from './terminal/content.mjs';
import { PROMPT, SCREENS, withTerminal } from './terminal/drive.mjs';

const SETTLE_MS = 2000;
/** Long enough to tell a timer from the heap shrinking that V8 does by itself, eight seconds or more after work. */
const SECONDS = 20;

const watch = (files, hasTurn) =>
  withProject({ files, script: [markdown(3)] }, (project) =>
    withTerminal(project, [], async ({ sees, press, costOf }) => {
      await sees(PROMPT);
      if (hasTurn) await press('go\r', 'took ');
      await sleep(SETTLE_MS);
      const seconds = await repeat(SECONDS, () => costOf(() => sleep(1000)));
      const total = (name) => seconds.reduce((sum, second) => sum + second[name], 0);
      const woken = seconds.filter(({ switches }) => switches > 0).length;
      return `${total('bytes')} bytes, ${total('ticks')} CPU ticks, ${total('switches')} context switches, woke in ${woken} of ${SECONDS} seconds`;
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
