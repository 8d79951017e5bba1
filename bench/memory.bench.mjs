// How long MemoryLookup takes among many memories.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, loggedRun, madeUpWords, ms, spread, withProject } from './support.mjs';

const [MEMORIES, WORDS, VOCABULARY, LOOKUPS] = [10_000, 60, 20_000, 100];

const words = madeUpWords(VOCABULARY);

/** From each call's decision to its result, by the times in the session's log. */
async function lookups(project, count) {
  project.model.add(...Array.from({ length: count }, () => call('MemoryLookup', { query: words(6) })), 'ok');
  const events = await loggedRun(project);
  const [calls, results] = ['call', 'result'].map((type) => events.filter((event) => event.type === type));
  if (results.some(({ outcome }) => outcome !== 'ok')) throw new Error('A lookup failed.');
  return results.map(({ time }, at) => time - calls[at].time);
}

export default () =>
  withProject({}, async (project) => {
    const [, folder] = /kept in (.*)/.exec((await project.run(['memory', 'list'])).stdout);
    mkdirSync(folder, { recursive: true });
    for (let at = 0; at < MEMORIES; at += 1)
      writeFileSync(join(folder, `note-${at}.md`), `---\ntitle: ${words(4)}\nkind: project\n---\n${words(WORDS)}\n`);
    const [building] = await lookups(project, 1);
    const [first, ...later] = await lookups(project, LOOKUPS + 1);
    return [
      [`A lookup among ${MEMORIES}`, spread(later)],
      ["A session's first, which loads SQLite and looks at every file", ms(first)],
      ['Building the index', ms(building)],
    ];
  });
