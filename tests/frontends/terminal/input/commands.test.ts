import { expect, test } from 'vitest';
import { call, KEY, project, until } from '../../../support/project.ts';
import { KEYS } from '../../../support/terminal.ts';
import { ARMED, HANG, open, request, sent } from './drive.ts';

const HISTORY = '~/.harness-code/history.jsonl';
const CONFIG = '~/.harness-code/config.json';

async function afterTurn(answer = 'Fine.', options = {}) {
  const opened = await open({ script: [answer, 'Again.'], ...options });
  opened.t.say('hello');
  await opened.t.settles('took ');
  return opened;
}

test('a long line of columns goes on under its last column', async () => {
  const { t } = await open({ script: ['OK.'], cols: 60, rows: 50 });
  t.say('/doctor');
  await t.settles('State folder');
  const [, lead, next] = /^(ok +Endpoint +)\S.*\n( *)\S/m.exec(t.screen());
  expect(next.length).toBe(lead.length);
});

test('names and globs in a reply are not taken for emphasis', async () => {
  const names = 'pkg/__init__.py, src/*.ts or lib/*.js, a/**/*.md or b/**/*.txt';
  const { t } = await afterTurn(`**.claude/** ${names}`);
  expect(t.screen()).toContain(`\n.claude/ ${names}\n`);
});

test('/ offers commands: Tab completes one, and Enter runs one that was begun', async () => {
  const { t } = await open();
  t.type('/mode');
  await t.sees(/› \/mode\n/);
  expect(t.from('› /mode\n')).toMatchInlineSnapshot(`
    "› /mode
    ────
    › /model [id]                 Change the model
      /models [pull|remove NAME]  List models, or manage local ones"
  `);
  t.type(`${KEYS.down}${KEYS.tab}`);
  await t.drafts('/models');
  t.say(`${KEYS.ctrl('c')}/cos`);
  await t.sees('Nothing has been spent yet.');
});

test('a mistyped command suggests the nearest, and runs nothing', async () => {
  const { p, t } = await open();
  t.say('/clar');
  await t.sees('There is no command /clar. Did you mean /clear?');
  expect(p.model.requests).toEqual([]);
});

test.each(['/src/app.ts is broken', '/tmp is full', 'exit the loop early'])('"%s" is a message', async (text) => {
  const { p, t } = await open({ script: ['ok'] });
  t.say(text);
  expect(await sent(p)).toEqual([text]);
});

test.each(['/exit', '/quit', 'exit', 'quit'])('%s leaves, and stores no empty session', async (text) => {
  const { p, t } = await open();
  t.say(text);
  expect((await t.exited).exitCode).toBe(0);
  expect([p.logs(), p.model.requests]).toEqual([[], []]);
});

test('/help lists the commands', async () => {
  const { t } = await open();
  t.say('/help');
  await t.settles('Leave harness');
  for (const name of 'clear model models effort config cost status bypass resume title copy theme stop'.split(' '))
    expect(t.all()).toMatch(new RegExp(`^/${name}[ ,]`, 'm'));
});

test('/model with an id changes it, and warns that the cache is lost', async () => {
  const { p, t } = await afterTurn();
  t.say('/model haiku');
  await t.sees('Another model has no cache');
  t.say('more');
  expect((await request(p, 2)).body.model).toBe('claude-haiku-5-5');
});

test('commands typed in one burst take effect in order', async () => {
  const { t } = await open();
  t.type('/effort low\r/status\r');
  await t.sees(/The effort is low.*Effort +low/s);
});

test('/model alone opens a list to search', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.say('/model');
  await t.sees(/Choose a model.*› claude-sonnet-5-5 +in use/s);
  t.type('opus-5-5\rhello\r');
  expect((await request(p)).body.model).toBe('claude-opus-5-5');
  expect(t.screen()).not.toContain('no cache');
});

test('/effort sets a level for the next request, and refuses what is none', async () => {
  const { p, t } = await open({ script: ['ok'] });
  t.say('/effort huge');
  await t.settles('The effort must be one of');
  t.say('/effort');
  await t.sees('How hard');
  t.type('low\rhello\r');
  expect((await request(p)).raw).toContain('"effort":"low"');
});

test('/config shows the settings with keys hidden, and saves one', async () => {
  const { p, t } = await open({ files: { [CONFIG]: { env: { DB: 'hunter2' } } } });
  t.say('/config');
  await t.sees(/env.DB +\(hidden\)/);
  t.say('/config maxOutputTokens 2000');
  await t.sees('Saved in');
  expect(JSON.parse(p.read(CONFIG)).maxOutputTokens).toBe(2000);
  expect(t.raw).not.toMatch(new RegExp(`hunter2|${KEY}`));
});

test('/config refuses a wrong name or value, and leaves the file alone', async () => {
  const { p, t } = await open({ files: { [CONFIG]: '{}' } });
  t.say('/config efort low');
  await t.settles(/Did you mean "?effort/);
  t.say('/config effort huge');
  await t.settles(/must be/);
  expect(p.read(CONFIG)).toBe('{}');
});

test('a key given to /config is refused, and stays out of the transcript and the history', async () => {
  const { p, t } = await open();
  t.say('/config apiKey sk-typed-here');
  await t.settles('Keys are kept apart');
  expect(t.all() + p.read('~/.harness-code/history.jsonl')).not.toContain('sk-typed-here');
});

test('no secret given to /config is echoed, shown in the queue or remembered', async () => {
  const { p, t } = await open({ rows: 50 });
  const lines = [
    'env {"MY_TOKEN":"hunter2"}',
    `baseURL ${p.model.url.replace('//', '//u:hunter2@')}`,
    'x {"apiKey":"hunter2"}',
    `baseURL ${p.model.url}/?k=hunter2`,
    'apiKey=hunter2',
    'env.DB hunter2',
    'maxOutputTokens 2000',
  ];
  for (const line of lines) {
    // Behind /clear even /config is queued. With one write, the whole line is never drawn as a draft.
    t.type(`/clear\r/config ${line}\r`);
    await t.settles(`› /config ${/^[\w.]+/.exec(line)}`);
  }
  expect(t.raw + p.read(HISTORY)).not.toContain('hunter2');
  expect(p.read(HISTORY)).toContain('/config maxOutputTokens 2000');
});

test('/bypass off leaves plan mode alone', async () => {
  const { t } = await open({ args: ['--permission-mode', 'plan'] });
  t.say('/bypass off');
  await t.settles('No bypass is on.');
  await t.sees(/^plan · /m);
});

test('/cost and /status tell what was spent and where requests go', async () => {
  const { p, t } = await afterTurn('Fine.', { rows: 40 });
  t.say('/cost');
  await t.settles('Cache read');
  expect(t.from('› /cost').split('\n\n────')[0]).toMatchInlineSnapshot(`
    "› /cost

    Model              Input  Output  Cache read  Cache write  Cost
    claude-sonnet-5-5  100    10      0           0            $0.0003"
  `);
  t.say('/status');
  await t.sees(new RegExp(`Address +${p.model.url}/v1/messages`));
});

test('/bypass lets a command run unasked, until /bypass off', async () => {
  const script = [call('Bash', { command: 'touch a' }), 'Made.', call('Bash', { command: 'touch b' })];
  const { p, t } = await open({ script });
  t.type('/bypass\rgo\r');
  await t.settles('Made.');
  t.type('/bypass off\rgo\r');
  await t.sees(ARMED);
  expect([p.exists('a'), p.exists('b')]).toEqual([true, false]);
});

test('/copy gives the clipboard the last answer, and /copy code only its code', async () => {
  const answer = 'Use:\n\n```js\nif (a)\n\tb();\n```\n\nThat is **all**.';
  const copier = 'cat > "$HOME/clip"';
  const programs = { xclip: copier, pbcopy: copier };
  const { p, t } = await afterTurn(answer, { programs, env: { DISPLAY: ':stand-in' }, rows: 40 });
  t.say('/copy');
  await t.sees('Copied.');
  expect(p.read('~/clip')).toBe(answer);
  t.say('/copy code');
  await t.sees(/Copied.*Copied/s);
  expect(p.read('~/clip')).toBe('if (a)\n\tb();');
  expect(t.raw).toContain(`\x1b]52;c;${btoa('if (a)\n\tb();')}\x07`);
});

test('/theme opens its list during a turn, and saves the choice', async () => {
  const { p, t } = await open({ script: [HANG] });
  t.say('go');
  await request(p);
  t.say('/theme');
  await t.sees('Follow the terminal');
  t.say('light');
  await until(() => p.exists(CONFIG) && p.read(CONFIG).includes('"theme": "light"'));
});

test.each([
  ['/help', '/model'],
  ['/model', 'The model is claude-sonnet-5-5.'],
  ['/models', /claude-sonnet-5-5 .*in use/],
  ['/effort', 'The effort is default.'],
  ['/config', /apiKey +\(hidden\)/],
  ['/cost', 'Nothing has been spent yet.'],
  ['/status', /Mode +default/],
  ['/sessions', 'This folder has no other sessions.'],
])('%s answers under -p, with no request', async (command, answer) => {
  const p = await project();
  const { status, stdout } = await p.run(['-p', command]);
  expect(stdout).toMatch(answer);
  expect([status, p.model.requests]).toEqual([0, []]);
});
