import { expect, test } from 'vitest';
import { Draft } from '../../../../src/frontends/terminal/input/draft.ts';
import { Vim } from '../../../../src/frontends/terminal/input/vim.ts';

/** `|` stands before the cursor. */
function edited(start, keys) {
  const draft = new Draft({ terminal: { rows: 24 }, requestRender() {} });
  draft.edit(start.replace('|', ''), start.indexOf('|'));
  const vim = new Vim(draft);
  vim.isNormal = true;
  for (const key of keys) if (!vim.handleInput(key)) draft.handleInput(key);
  return `${draft.text.slice(0, draft.cursor)}|${draft.text.slice(draft.cursor)}`;
}

test.each([
  ['|one two three', '2w', 'one two |three'],
  ['|a.b c', 'W', 'a.b |c'],
  ['|one two', 'ee', 'one tw|o'],
  ['one tw|o', 'bb', '|one two'],
  ['  on|e', '0^', '  |one'],
  ['|one', '$l', 'on|e'],
  ['|a,b,c', '2f,', 'a,b|,c'],
  ['a,b,|c', 'Ta', 'a|,b,c'],
  ['|a\nb\nc', 'G', 'a\nb\n|c'],
  ['|a\nb\nc', '2G', 'a\n|b\nc'],
  ['a\nb\n|c', 'gg', '|a\nb\nc'],
  ['lon|g\nab', 'j', 'long\na|b'],
  ['a|b', '\x7f', '|ab'],
  ['|👨‍👩‍👧好x', 'x', '|好x'],
  ['|abcd', '3x', '|d'],
  ['|one two\nnext', 'wdw', 'one| \nnext'],
  ['|a b c d e', '2d2w', '|e'],
  ['|one two', 'cwX', 'X| two'],
  ['one |two', 'D', 'one| '],
  ['|a,b', 'dt,', '|,b'],
  ['a\n|b\nc', 'dd', 'a\n|c'],
  ['|a\nb\nc', '2dd', '|c'],
  ['a\n|b\nc', 'dG', '|a'],
  ['a\n|b', 'ccX', 'a\nX|'],
  ['|a\nb', 'ddp', 'b\n|a'],
  ['|a', 'yy2p', 'a\n|a\na'],
  ['|ab', 'xp', 'b|a'],
  ['|a', 'xxp', '|a'],
  ['|abc', '2rx', 'x|xc'],
  ['|', 'rx', '|'],
  ['one t|wo three', 'diw', 'one | three'],
  ['one t|wo', 'daw', 'on|e'],
  ['f(a, g(b), |c)', 'di(', 'f(|)'],
  ['f(|a, g(b), c)', 'dab', '|f'],
  ['"a" and "b|"', 'ci"X', '"a" and "X|"'],
  ['|say "hi"', 'di"', 'say "|"'],
  ['|a', 'oX', 'a\nX|'],
  ['|a', 'OX', 'X|\na'],
  ['|ab', 'AX', 'abX|'],
  ['|one two', 'dwdw2u', '|one two'],
  ['|one', 'd\x1bl', 'o|ne'],
  ['|one', 'qz', '|one'],
  ['|', '/he', '/he|'],
  ['|one', ['A', 's', '\x1b0', 'x'], '|nes'],
])('on %j, %j gives %j', (start, keys, end) => {
  expect(edited(start, keys)).toBe(end);
});
