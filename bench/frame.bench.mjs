// Whether a frame costs more in a long session, or late in a long answer. The figure is all the main thread's CPU time
// while an answer streams and keys are typed, divided by the frames drawn.
import { setTimeout as sleep } from 'node:timers/promises';
import { median, ms, withProject } from './support.mjs';
import { markdown, storeSession, streamed, trickle } from './terminal/content.mjs';
import { PROMPT, SCREENS, withTerminal } from './terminal/drive.mjs';

const KEYS = 200;
const LONG_SECTIONS = 1200;
const SEARCH_KEY = '\x1b[102;6u';

async function frameCost({ costOf, typeKeys, sees }) {
  let delays;
  const { mainThreadMs, frames } = await costOf(async () => {
    delays = await typeKeys(KEYS);
  });
  // Fails a run in which the answer had ended.
  await sees('Step ');
  return `${ms(mainThreadMs / frames)} CPU a frame, echo p50 ${ms(median(delays))}`;
}

/** Measures in an answer that has already run to `sections`, in a session of `messages`. */
async function measure(project, messages, sections) {
  await storeSession(project, messages);
  project.model.add(streamed([markdown(sections), ...trickle(markdown(200, sections))]));
  return withTerminal(project, ['-c'], async (terminal) => {
    await terminal.sees(PROMPT);
    await terminal.press('go\r', `Step ${sections + 1}`);
    // The longer cases have given V8 more time to optimise, which would hide growth.
    await terminal.typeKeys(KEYS);
    return frameCost(terminal);
  });
}

/** Measures with no keys, while a search that matches every old answer stays open. */
async function measureSearch(project, messages) {
  await storeSession(project, messages);
  project.model.add(streamed(trickle(markdown(200))));
  return withTerminal(project, ['-c'], async ({ sees, press, costOf }) => {
    await sees(PROMPT);
    await press('go\r', 'Step 2');
    await press(SEARCH_KEY, 'in transcript');
    await press('passes', `1/${messages / 2}`);
    await sleep(2000);
    const { mainThreadMs, frames } = await costOf(() => sleep(3000));
    return `${ms(mainThreadMs / frames)} CPU a frame`;
  });
}

export default async function () {
  const cases = [
    ['10 messages, early in the answer', 10, 0],
    ['5,000 messages, early in the answer', 5000, 0],
    [`10 messages, ${(markdown(LONG_SECTIONS).length / 1e6).toFixed(1)} million characters in`, 10, LONG_SECTIONS],
  ];
  const rows = [];
  for (const [screen, files] of Object.entries(SCREENS))
    for (const [what, ...sizes] of cases)
      rows.push([`${screen}, ${what}`, await withProject({ files }, (project) => measure(project, ...sizes))]);
  for (const messages of [10, 5000]) {
    const figure = await withProject({ files: SCREENS['full screen'] }, (project) => measureSearch(project, messages));
    rows.push([`search open, ${messages.toLocaleString('en')} messages`, figure]);
  }
  return rows;
}
