// From launch to a screen that has echoed a key.
import { execFileSync } from 'node:child_process';
import { median, ms, repeat, withProject } from './support.mjs';
import { storeSession } from './terminal/content.mjs';
import { PROMPT, SCREENS, withTerminal } from './terminal/drive.mjs';

const launch = (project, args) =>
  withTerminal(project, args, async ({ startedAt, sees, press }) => {
    // A key sent sooner would be echoed by the kernel.
    await sees(PROMPT);
    return (await press('Q', 'Q')) - startedAt;
  });

function bareNode() {
  const startedAt = performance.now();
  execFileSync(process.execPath, ['-e', ''], { env: {} });
  return performance.now() - startedAt;
}

const summary = (times) => `median ${ms(median(times))}, best ${ms(Math.min(...times))} of ${times.length}`;

export default async function () {
  const rows = [['Node running nothing', summary(await repeat(15, bareNode))]];
  for (const [screen, files] of Object.entries(SCREENS)) {
    await withProject({ files }, async (project) => {
      rows.push([`${screen}, new session`, summary(await repeat(15, () => launch(project, [])))]);
    });
    await withProject({ files }, async (project) => {
      await storeSession(project, 5000);
      rows.push([`${screen}, resuming 5,000 messages`, summary(await repeat(5, () => launch(project, ['-c'])))]);
    });
  }
  return rows;
}
