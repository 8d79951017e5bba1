// The timing of answers, on a clock that the test moves.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Dialogs } from '../../../../src/frontends/terminal/dialogs/dialogs.ts';
import { Look } from '../../../../src/frontends/terminal/look/look.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

function approval() {
  const draft = { text: '', insert: (text) => (draft.text += text) };
  const dialogs = new Dialogs({ draft, isWorking: () => true, onChange() {} });
  const request = {
    tool: 'Bash',
    summary: 'x',
    input: {},
    effects: [],
    reason: '',
    always: [],
    signal: new AbortController().signal,
  };
  const asked = {
    draft,
    answer: undefined,
    ask: () => void dialogs.approve(request).then((answer) => (asked.answer = answer)),
    draw: () => dialogs.render({ width: 80, height: 20, isFocused: true }, new Look({}, {})),
    press(key) {
      dialogs.handleInput(key);
      asked.draw();
    },
    async wait(ms) {
      vi.advanceTimersByTime(ms);
      await new Promise(setImmediate);
    },
  };
  asked.ask();
  return asked;
}

test.each(['y', '\r'])('%j in the first 300 ms answers nothing, then or later', async (key) => {
  const asked = approval();
  asked.draw();
  await asked.wait(299);
  asked.press(key);
  await asked.wait(5000);
  expect(asked.answer).toBeUndefined();
  asked.press(key);
  await asked.wait(5000);
  expect(asked.answer).toMatchObject({ allow: true });
});

test('the 300 ms count from when the question is drawn', async () => {
  const asked = approval();
  await asked.wait(5000);
  asked.press('\r');
  await asked.wait(0);
  expect(asked.answer).toBeUndefined();
});

test('an Enter that a stalled process reads late does not answer', async () => {
  const asked = approval();
  asked.draw();
  vi.advanceTimersByTime(5000);
  asked.press('\r');
  await asked.wait(0);
  expect(asked.answer).toBeUndefined();
});

test('the rest of a word that a stalled process reads late still makes its y a letter', async () => {
  const asked = approval();
  asked.draw();
  await asked.wait(300);
  asked.press('y');
  vi.advanceTimersByTime(5000);
  asked.press('o');
  await asked.wait(5000);
  expect([asked.answer, asked.draft.text]).toEqual([undefined, 'y']);
});

test('a second Enter does not answer the approval that follows', async () => {
  const asked = approval();
  asked.ask();
  asked.draw();
  await asked.wait(300);
  asked.press('\r');
  await asked.wait(0);
  asked.answer = undefined;
  asked.press('\r');
  await asked.wait(5000);
  expect(asked.answer).toBeUndefined();
});
