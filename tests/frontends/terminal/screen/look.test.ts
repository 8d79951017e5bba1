import { expect, test } from 'vitest';
import { KEY_HELP } from '../../../../src/frontends/terminal/keymap.ts';
import { PALETTES } from '../../../../src/frontends/terminal/look/theme.ts';
import { CHINESE } from '../../../../src/frontends/terminal/look/zh.ts';
import { call, project, until } from '../../../support/project.ts';
import { terminal } from '../../../support/terminal.ts';
import { answered, colourOf, find, fromPrompt, opened, quit, settings, shows, turn } from './support.ts';

const BACKGROUNDS = {
  dark: ['000000', '1e1e1e', '282c34', '002b36', '300a24', '2e3440'],
  light: ['ffffff', 'fdf6e3', 'eff1f5', 'fbf1c7'],
};

const rgbOfHex = (hex) => hex.match(/../g).map((pair) => Number.parseInt(pair, 16));
const rgbOfIndex = (index) =>
  index >= 232
    ? Array(3).fill(8 + 10 * (index - 232))
    : [36, 6, 1].map((unit) => [0, 95, 135, 175, 215, 255][Math.floor((index - 16) / unit) % 6]);

function contrast(...colours) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const levels = colours.map((rgb) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => sum + weight * linear(rgb[at] / 255), 0.05),
  );
  return Math.max(...levels) / Math.min(...levels);
}

test.each(['dark', 'light'])('all text of the %s theme has a contrast of 4.5:1 on the usual backgrounds', (scheme) => {
  const { rule, band, onBand, ...text } = PALETTES[scheme];
  const poor = Object.entries(text).flatMap(([role, index]) =>
    BACKGROUNDS[scheme]
      .filter((hex) => contrast(rgbOfIndex(index), rgbOfHex(hex)) < 4.5)
      .map((hex) => `${role} on ${hex}`),
  );

  expect(poor).toEqual([]);
  expect(contrast(rgbOfIndex(onBand), rgbOfIndex(band))).toBeGreaterThan(4.5);
});

test('a terminal that says it is light gets the light theme, even for a resumed transcript', async () => {
  const { p, t: first } = await answered(['Hello.']);
  await quit(first);
  const t = terminal(p, ['--continue']);
  t.emulator.parser.registerOscHandler(11, () => {
    t.type('\x1b]11;rgb:fdfd/f6f6/e3e3\x07');
    return true;
  });
  await until(() => t.raw.includes(`38;5;${PALETTES.light.muted}m`));
  await quit(t);

  expect(colourOf(t, 'took ')).toBe(PALETTES.light.muted);
});

test.each([
  ['0;15', 'auto', 'light'],
  ['15;default;0', 'auto', 'dark'],
  ['0;15', 'dark', 'dark'],
])('COLORFGBG=%s with the theme %s gives %s colours', async (COLORFGBG, theme, scheme) => {
  const { t } = await opened({ env: { COLORFGBG }, files: settings({ theme }) });
  await t.sees('bypass');

  expect(colourOf(t, 'bypass')).toBe(PALETTES[scheme].bad);
});

test('/theme recolours the screen at once, and is saved', async () => {
  const { p, t } = await opened();
  t.say('/theme light');

  await expect.poll(() => colourOf(t, 'bypass'), { timeout: 20_000 }).toBe(PALETTES.light.bad);
  await t.sees(/^Light$/m);
  expect(JSON.parse(p.read('~/.harness-code/config.json')).terminal).toEqual({ theme: 'light' });
});

test('with NO_COLOR there is no colour, and messages and code are still set off', async () => {
  const script = [call('Write', { file_path: 'a.js', content: 'let a;' }), 'Use `a`.\n```js\nlet a;\n```'];
  const { t } = await answered(script, { env: { NO_COLOR: '1' } });

  expect(t.raw).not.toMatch(/\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])[;m]/);
  expect(t.all()).toContain('Use `a`.');
  expect(find(t, '› go').cell.isBold()).toBeTruthy();
});

test('/hl takes the band from behind later messages', async () => {
  const { t } = await answered(['One.', 'Two.']);
  t.say('/hl');
  await t.sees('It is off.');
  await turn(t, 'again');

  expect(find(t, '› go').cell.getBgColor()).toBe(PALETTES.dark.band);
  expect(find(t, '› again').cell.isBgDefault()).toBe(true);
});

test("/language zh translates the interface, and leaves the model's words and a command's output alone", async () => {
  const { t } = await opened({ script: [call('Bash', { command: 'echo created' }), 'Done'], cols: 50 });
  t.say('/language zh');
  await t.sees('想做什么');
  t.say('go');
  await shows(t, /用时.*\n\n─+\n› 想做什么？\n─+\n./);

  expect(
    fromPrompt(t)
      .replace(/用时 .*/, '用时 Ns')
      .replace(/ +完成.*/, '  完成'),
  ).toMatchInlineSnapshot(`
    "› /language zh

    简体中文

    › go

    $ echo created  完成
      │ created

    Done

    用时 Ns

    ──────────────────────────────────────────────────
    › 想做什么？
    ──────────────────────────────────────────────────
    跳过审批 · sonnet-5-5 · ░░░░░░░░ 110/1M 0%"
  `);
});

test('under a Chinese locale, every command in /help is described in Chinese', async () => {
  const t = terminal(await project(), ['/help'], { env: { LANG: 'zh_CN.UTF-8' }, cols: 200, rows: 80 });
  await t.sees('/snaptimer');
  await t.sees('想做什么');
  const rows = t.all().match(/^ *\/\w.*/gm);

  expect(rows.length).toBeGreaterThan(15);
  expect(rows.filter((row) => !/\p{Script=Han}/u.test(row))).toEqual([]);
});

test('every line of the help on keys has a translation', () => {
  expect(KEY_HELP.filter(([, meaning]) => !CHINESE[meaning])).toEqual([]);
});

test('every translation keeps the parts that vary', () => {
  const places = (text, pattern) => text.match(pattern)?.length;

  expect(Object.entries(CHINESE).filter(([from, to]) => places(from, /\{\}/g) !== places(to, /\$\d/g))).toEqual([]);
});
