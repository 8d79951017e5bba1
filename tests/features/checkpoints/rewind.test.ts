import { expect, test } from 'vitest';
import { BYPASS, project, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { bash, needsGit, open, promptsSent } from './helpers.ts';

needsGit();

/** The terminal, resuming a session of two turns. */
async function afterTwoTurns() {
  const p = await project({ files: { a: 'A', b: 'B' }, aside: 'A title' });
  const { turn, session } = await open(p);
  await turn(bash('printf changed > a'));
  await turn(bash('mv b c'));
  await session.close();
  return { p, t: await readyTerminal(p, ['-c', BYPASS]) };
}

/** As the kitty keyboard protocol sends it, which no timing can make into Alt and another key. */
const ESCAPE = '\x1b[27u';

test('Esc Esc previews what each turn did, and leaving the list changes nothing', async () => {
  const { p, t } = await afterTwoTurns();
  t.type(ESCAPE + ESCAPE);
  await t.sees(/│ created c\n.*│ removed b/);
  t.type(KEYS.down);
  await t.sees('│ changed a');
  t.type(KEYS.escape);
  await t.loses('Go back to before');
  expect([p.read('a'), p.read('c')]).toEqual(['changed', 'B']);
});

test.each([
  ['Files and conversation', 'Took back 2 turns', 'A', []],
  ['The conversation only', 'Took back the conversation of 2 turns', 'changed', []],
  ['The files only', 'Took back the files of 2 turns', 'A', ['turn 1', 'turn 2']],
])('/rewind takes back: %s', async (scope, report, content, prompts) => {
  const { p, t } = await afterTwoTurns();
  t.say('/rewind');
  await t.sees('Go back to before');
  t.type(KEYS.down);
  await t.sees('│ changed a');
  t.type(KEYS.enter);
  await t.sees('What should go back?');
  t.say(scope);
  await t.sees(report);
  expect(p.read('a')).toBe(content);

  p.model.add('Carrying on.');
  t.say('turn 3');
  await until(() => promptsSent(p).includes('turn 3'));
  expect(promptsSent(p)).toEqual([...prompts, 'turn 3']);
  expect(p.model.requests.at(-1).said.includes('The user took back your changes to')).toBe(prompts.length > 0);
});
