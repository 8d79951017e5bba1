import { expect, test } from 'vitest';
import { KEYS } from '../../../support/terminal.ts';
import { imagesOf, open, PNG, ready, request, sent } from './drive.ts';

const lines = (count, word = 'line') => Array.from({ length: count }, (_, at) => `${word}\t${at}`).join('\n');

test('a paste with tabs and any line endings is one draft, sent only by Enter', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.paste('all:\r\n\tcc a.c\rend \ue009\x1b[106;5ulast\n');
  await t.sees('last');
  expect(t.screen()).toContain('⇥cc a.c');
  t.say('typed');
  expect(await sent(p)).toEqual(['all:\n\tcc a.c\nend \ue009\nlast\ntyped']);
});

test('a paste joins the text around it with nothing added, and one undo takes it back', async () => {
  const { t } = await open();
  t.type(`src!${KEYS.left}`);
  t.paste('/a.ts');
  await t.drafts('src/a.ts!');
  await t.hasCursorAfter('› src/a.ts');
  t.type('\x1f');
  await t.drafts('src!');
});

test('large pastes are folded, and sent intact', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.type('compare ');
  t.paste(lines(5000));
  t.type(' with ');
  t.paste('$& 好'.repeat(500));
  await t.sees('chars]');
  expect(t.from('› compare')).toMatchInlineSnapshot(`
    "› compare [paste #1 +5000 lines] with [paste #2 2000 chars]
    ────
      ctrl+o unfolds the paste"
  `);
  t.type(KEYS.enter);
  expect(await sent(p)).toEqual([`compare ${lines(5000)} with ${'$& 好'.repeat(500)}`]);
});

test('Ctrl+O unfolds a paste for editing', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.paste(lines(30));
  t.type(KEYS.ctrl('o'));
  await t.sees('line⇥29');
  t.say(`${KEYS.backspace}X`);
  expect(await sent(p)).toEqual([lines(30).replace(/9$/, 'X')]);
});

test('escape sequences in a paste reach neither the terminal nor the model', async () => {
  const { p, t } = await open({ script: ['Fine.'] });
  t.paste('a\x1b]0;stolen\x07b\x1b[31mc\x03\x04d');
  t.type(KEYS.enter);
  expect(await sent(p)).toEqual(['abcd']);
  await t.settles('Fine.');
  expect(t.raw).not.toContain('stolen');
});

test.each([
  ['a folded paste that starts with !', `!touch made\n${lines(20)}`],
  ['a folded paste that starts like a command', `/clear\n${lines(20)}`],
  ['a markdown image', '![logo](logo.svg) is broken'],
])('%s is a message', async (_name, text) => {
  const { p, t } = await open({ script: ['ok'] });
  t.paste(text);
  t.type(KEYS.enter);
  expect(await sent(p)).toEqual([text]);
});

test('a dropped image is attached however its path is spelled, unless its marker is deleted', async () => {
  const { p, t } = await open({ script: ['ok'], files: { 'my shot.png': PNG } });
  const path = p.path('my shot.png');
  for (const spelling of [`'${path}'`, path.replace(' ', '\\ '), `file://${encodeURI(path)}`, 'my shot.png'])
    t.paste(spelling);
  await t.drafts('[image #1] [image #2] [image #3] [image #4]');
  t.say(KEYS.backspace.repeat(11));
  const image = { mediaType: 'image/png', data: Buffer.from(PNG).toString('base64') };
  expect(imagesOf(await request(p))).toEqual([image, image, image]);
});

test("an image's path stays a path in a shell command", async () => {
  const { t } = await open({ files: { 'a.png': PNG } });
  t.type('!file ');
  t.paste('a.png');
  await t.drafts('!file a.png');
});

test('a broken image is refused in words, and leaves the rest of the draft', async () => {
  const { t } = await open({ files: { 'bad.png': 'not an image' } });
  t.type('see ');
  t.paste('bad.png');
  t.type(`this${KEYS.ctrl('a')}${KEYS.right}`);
  await t.sees('The image was not attached.');
  await t.drafts('see this');
  await t.hasCursorAfter('› s');
});

test.each([
  ['xclip', { DISPLAY: ':stand-in' }],
  ['wl-paste', { WAYLAND_DISPLAY: 'stand-in' }],
])('Ctrl+V attaches the image that %s gives', async (name, env) => {
  const programs = { osascript: 'exit 1', [name]: 'cat "$HOME/clip.png"' };
  const { p, t } = await open({ script: ['ok'], files: { '~/clip.png': PNG }, programs, env });
  t.type(KEYS.ctrl('v'));
  await t.drafts('[image #1]');
  t.say('what is it?');
  expect(imagesOf(await request(p))).toHaveLength(1);
});

test('Ctrl+V says so when the clipboard holds no image', async () => {
  const { t } = await open({ programs: { osascript: 'exit 1', xclip: 'exit 1' }, env: { DISPLAY: ':stand-in' } });
  t.type(KEYS.ctrl('v'));
  await t.sees('The clipboard holds no image.');
});

test("a marker recalled from an earlier run says that its image is gone, and takes no other's", async () => {
  const { p, t } = await open({ script: ['One.', 'Two.'], files: { 'a.png': PNG } });
  t.paste('a.png');
  t.say('what is it?');
  await request(p);
  const again = await ready(p);
  again.paste('a.png');
  await again.drafts('[image #1]');
  again.say(KEYS.ctrl('u') + KEYS.up);
  expect(await sent(p, 2)).toEqual(['[missing image] what is it?']);
  expect(imagesOf(p.model.requests[1])).toEqual([]);
});
