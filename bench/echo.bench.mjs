// From a key to its echo, while a long answer streams into a long session.
import { spread, withProject } from './support.mjs';
import { markdown, storeSession, streamed, trickle } from './terminal/content.mjs';
import { PROMPT, SCREENS, withTerminal } from './terminal/drive.mjs';

const KEYS = 1000;
const MESSAGES = 5000;

async function measure(project) {
  await storeSession(project, MESSAGES);
  project.model.add(streamed(trickle(markdown(500))));
  return withTerminal(project, ['-c'], async ({ sees, press, typeKeys }) => {
    await sees(PROMPT);
    await press('go\r', 'Step 0');
    const delays = await typeKeys(KEYS);
    // Both fail a run that measured something easier.
    await sees('Step ');
    if (project.model.requests.at(-1).turns.length < MESSAGES) throw new Error('The session was not resumed whole.');
    return spread(delays);
  });
}

export default async function () {
  const rows = [];
  for (const [screen, files] of Object.entries(SCREENS))
    rows.push([`${screen}, ${KEYS} keys`, await withProject({ files }, measure)]);
  return rows;
}
