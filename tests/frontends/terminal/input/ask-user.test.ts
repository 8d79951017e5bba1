import { expect, test } from 'vitest';
import { call } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { ARMED, held, open, request } from './drive.ts';

const options = [{ label: 'Red', description: 'Warm' }, { label: 'Green' }, { label: 'Blue', description: 'Cool' }];
const COLOUR = { question: 'Which colour?', options };

async function asked(...questions) {
  const step = call('CallTool', { name: 'AskUserQuestion', input: { questions } });
  const opened = await open({ script: [step, 'Over.'] });
  opened.t.say('go');
  await opened.t.sees(ARMED);
  return { ...opened, answer: async () => (await request(opened.p, 2)).result };
}

test('the option that is chosen reaches the model', async () => {
  const { t, answer } = await asked(COLOUR);
  expect(t.from('── Waiting')).toMatchInlineSnapshot(`
    "── Waiting for your answer ────
    Which colour?
    › Red             Warm
      Green
      Blue            Cool
      Something else
      type to search · enter chooses · esc cancels
    ────"
  `);
  t.say(KEYS.down);
  expect(await answer()).toBe('Which colour?\nGreen');
});

test('several options can be ticked and unticked, with the list staying in place', async () => {
  const { t, answer } = await asked({ ...COLOUR, multiSelect: true });
  t.type(`\r${KEYS.down}\r\r${KEYS.down}\r`);
  await t.sees('› [x] Blue');
  expect(t.from('Which colour?')).toMatchInlineSnapshot(`
    "Which colour?
      [x] Red         Warm
      [ ] Green
    › [x] Blue        Cool
      Something else
      Done
      type to search · enter chooses · esc cancels
    ────"
  `);
  t.say(KEYS.down.repeat(2));
  expect(await answer()).toBe('Which colour?\nRed, Blue');
});

test("an answer of the user's own can be typed without a pause", async () => {
  const { t, answer } = await asked(COLOUR);
  t.type(`${KEYS.up}\rmauve, 紫色\r`);
  expect(await answer()).toBe('Which colour?\nmauve, 紫色');
});

test('a dismissed question ends the asking, and the model keeps the earlier answers', async () => {
  const { t, answer } = await asked(COLOUR, { question: 'And the trim?', options }, { question: 'Third?', options });
  t.type(KEYS.enter);
  await t.sees('And the trim?');
  t.type(KEYS.escape);
  expect(await answer()).toBe('Which colour?\nRed\n\nAnd the trim?\nThe user did not answer.');
});

test('after typing past a question, Enter alone chooses nothing', async () => {
  const step = held(call('CallTool', { name: 'AskUserQuestion', input: { questions: [COLOUR] } }));
  const { p, t } = await open({ script: [step, 'Over.'] });
  t.type('go\rhold');
  await t.drafts('hold');
  step.release();
  await t.sees('Your draft has the keys.');
  t.say(' on');
  await t.sees(ARMED);
  t.say(KEYS.enter + KEYS.down.repeat(2));
  expect((await request(p, 2)).result).toBe('Which colour?\nGreen');
});
