import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BYPASS, call, KEY, project } from '../../support/project.ts';
import { committed } from '../agents/support.ts';
import { needsGit } from '../checkpoints/helpers.ts';
import { open } from '../open.ts';
import { idsIn, inSession, lookup, remember, shelfOf } from './support.ts';

needsGit();

const UPLOADS = remember(
  'Flaky uploads',
  'Uploads time out behind the proxy; raising the keepalive in fetchWithRetry fixed it.',
);
const DEPLOY = remember('部署', '部署之前必须先备份数据库。');
const TABS = remember('Indentation', 'The user wants tabs, and is annoyed by spaces.', { kind: 'feedback' });

test('a question in plain words finds its memory in a later session, and no other', async () => {
  const p = await project();
  await inSession(p, [UPLOADS, DEPLOY, TABS]);
  const questions = [
    'why is the upload timing out?',
    'fetch retry',
    '怎么备份数据库',
    '库',
    'ＴＡＢ',
    'what is the weather like in Paris',
  ];
  expect(
    (
      await inSession(
        p,
        questions.map((query) => lookup(query)),
      )
    ).map(idsIn),
  ).toEqual([
    ['project/flaky-uploads'],
    ['project/flaky-uploads'],
    ['project/部署'],
    ['project/部署'],
    ['project/indentation'],
    [],
  ]);
});

test('a query full of operators is only words', async () => {
  const p = await project();
  const queries = [
    'proxy AND NOT "uploads',
    'title:proxy* OR (^x NEAR/2 -y) {a}',
    '" \' ; DROP TABLE words; --',
    '***',
    '\0\ud800',
    'proxy '.repeat(50_000),
  ];
  const [, ...results] = await inSession(p, [UPLOADS, ...queries.map((query) => lookup(query))]);
  expect(results.map((text) => idsIn(text)[0] ?? text)).toEqual(
    [0, 0, 1, 1, 1, 0].map((at) => ['project/flaky-uploads', 'No memory matches.'][at]),
  );
});

test('the next session is told a short index, with what the user wants first', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  await inSession(p, [TABS]);
  for (let at = 0; at < 300; at += 1) shelf.put(`note-${at}`, `Fact number ${at}. ${'More words. '.repeat(50)}`);
  await inSession(p, [lookup('x')]);
  const [index] = /Memories from earlier.*?<\/note>/s.exec(p.model.requests.at(-2).said);
  expect(index.split('\n')[1]).toBe(
    '- project/indentation (Indentation): The user wants tabs, and is annoyed by spaces.',
  );
  expect([index.length < 3500, /And \d+ more/.test(index)]).toEqual([true, true]);
});

test('what people edit, add and delete by hand counts, however they save it', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  await inSession(p, [UPLOADS, TABS, lookup('tabs')]);
  writeFileSync(`${shelf.folder}/indentation.md`, shelf.read('indentation').replace('tabs', 'zebras'));
  rmSync(`${shelf.folder}/flaky-uploads.md`);
  p.write(
    `${shelf.folder}/wide.md`,
    Buffer.from('\ufeff---\r\ntitle: Wide\r\ntags: a, b # two\r\n---\r\nGiraffes.\r\n', 'utf16le'),
  );
  const results = await inSession(p, [lookup('zebra'), lookup('proxy'), lookup('giraffe')]);
  expect(results.map(idsIn)).toEqual([['project/indentation'], [], ['project/wide']]);
  expect(results[2]).toMatch(/^## Wide\n.*#a, #b.*\nGiraffes.$/);
  expect(p.model.requests.at(-2).said).toMatch(/zebras.*project\/wide/s);
});

test('broken, binary and huge files are named and left as they are, and a broken one is still found', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  const files = {
    broken: '---\ntitle: [Otters\nThey hold hands.',
    binary: Buffer.from([0, 1, 2, 255, 0, 0, 0, 9]),
    huge: 'x'.repeat(300_000),
  };
  for (const [name, content] of Object.entries(files)) p.write(`${shelf.folder}/${name}.md`, content);
  const results = await inSession(p, [lookup('hands')]);
  expect([idsIn(results[0]), shelf.read('broken')]).toEqual([['project/broken'], files.broken]);
  for (const flaw of [
    'broken.md: its frontmatter has no closing',
    'binary.md is left out: it is not text',
    'huge.md is left out: it is over 256 KB',
  ])
    expect(results.stderr).toContain(flaw);
});

test.each([
  ['overwritten', () => 'not a database'.repeat(100)],
  ['cut short', (bytes) => bytes.subarray(0, 5000)],
  ['scribbled on', (bytes) => bytes.fill(7, 4096)],
])('an index that is %s is made again', async (_how, damage) => {
  const p = await project();
  const path = `${(await shelfOf(p)).folder}/.harness/index-1.db`;
  await inSession(p, [UPLOADS, lookup('proxy')]);
  p.write(path, damage(p.read(path, null)));
  const results = await inSession(p, [lookup('proxy')]);
  expect([idsIn(results[0]), results.stderr]).toEqual([
    ['project/flaky-uploads'],
    expect.stringContaining('was damaged'),
  ]);
});

test('a duplicate is merged, and what it adds is kept', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  const results = await inSession(p, [
    remember('Port', 'The server listens on 8080.', { tags: ['net'] }),
    remember('Which port', 'the server listens on 8080'),
    remember('port', 'It moved to 9090.', { tags: ['ops'] }),
  ]);
  expect(results.map((text) => text.slice(0, 21))).toEqual([
    'Saved as project/port',
    'project/port says tha',
    'Added to project/port',
  ]);
  expect([shelf.names(), shelf.read('port')]).toEqual([
    ['port.md'],
    expect.stringMatching(/\["net","ops"\].*8080\.\n\nIt moved to 9090/s),
  ]);
});

test('an experience keeps its parts, and no title escapes its folder or its line', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  const parts = { need: 'N', approach: 'A', outcome: 'O', failed: 'F', worked: 'W' };
  await inSession(p, [remember('../../x\nkind: user', '---\nbody', parts), remember('MEMORY', 'other')]);
  expect(shelf.names()).toEqual(['memory-note.md', 'x-kind-user.md']);
  expect((await inSession(p, [lookup('project/x-kind-user')]))[0]).toMatch(
    /\(experience.*body\n\nNeed: N\n\nApproach: A\n\nOutcome: O\n\nWhat failed: F\n\nWhat worked: W$/s,
  );
});

test('keys and tokens are never stored, though where to find them is', async () => {
  const secrets = [
    KEY,
    'plain-value-in-env',
    `ghp_${'a1B'.repeat(12)}`,
    'hunter2secret',
    'Tr0ub4dor',
    'AKIAABCDEFGHIJKLMNOP',
    'MIIEvQIBADAN',
  ];
  const [key, own, github, inUrl, password, aws, pem] = secrets;
  const innocent =
    'The token is in GITHUB_TOKEN, api_key: ~/.keys/a, password: process.env.PW, commit 0123456789abcdef0123456789abcdef01234567.';
  const content = `${key} ${own} postgres://me:${inUrl}@db/x, the password is ${password}, ${aws}\n-----BEGIN PRIVATE KEY-----\n${pem}\n-----END PRIVATE KEY-----\n${innocent}`;
  const p = await project();
  const shelf = await shelfOf(p);
  const edit = call('MemoryEdit', { id: 'project/other', content: github });
  await inSession(
    p,
    [remember(`Use ${github}`, content, { tags: [github] }), remember('other', 'x'), edit, lookup('db')],
    [],
    { env: { MY_TOKEN: own } },
  );
  const entries = readdirSync(shelf.folder, { recursive: true, withFileTypes: true });
  const stored = entries
    .map((entry) => entry.name + (entry.isFile() ? p.read(`${entry.parentPath}/${entry.name}`, 'latin1') : ''))
    .join()
    .toLowerCase();
  expect(secrets.filter((secret) => stored.includes(secret.toLowerCase()))).toEqual([]);
  expect(stored).toContain(innocent.toLowerCase());
});

test('MemoryEdit changes a part or deletes, keeps what people added, and archives the old text', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  shelf.put('port', 'It is 8080.', 'owner: ops');
  shelf.put('old', 'Gone soon.');
  const edit = (input) => call('MemoryEdit', input);
  const results = await inSession(p, [
    edit({ id: 'project/port', old_string: '8080', new_string: '9090' }),
    edit({ id: 'old', delete: true }),
    edit({ id: 'project/../port', delete: true }),
    lookup('8080 soon'),
  ]);
  expect([...results]).toEqual([
    'Changed project/port.',
    'Deleted project/old.',
    'There is no memory project/../port.',
    'No memory matches.',
  ]);
  expect([shelf.read('port'), shelf.names('archive').length]).toEqual([
    expect.stringMatching(/owner: "ops".*9090/s),
    2,
  ]);
});

test('a global memory needs approval, and then reaches other projects, as a project memory does not', async () => {
  const p = await project({ files: { '~/other/a': '' } });
  const global = remember('Name', 'The proxy admin likes short answers.', { scope: 'global' });
  expect((await inSession(p, [global], ['--permission-mode', 'acceptEdits']))[0]).toContain(
    'every project, which needs approval',
  );
  await inSession(p, [global, UPLOADS], ['--allowedTools', 'MemoryWrite(global)']);
  const [everywhere, change] = await inSession(
    p,
    [lookup('proxy'), call('MemoryEdit', { id: 'name', delete: true })],
    [],
    { cwd: '~/other' },
  );
  expect([idsIn(everywhere), change]).toEqual([['global/name'], expect.stringContaining('needs approval')]);
  const scoped = await inSession(p, [lookup('proxy', { scope: 'project' }), lookup('proxy', { scope: 'global' })]);
  expect(scoped.map(idsIn)).toEqual([['project/flaky-uploads'], ['global/name']]);
});

test('worktrees and subfolders share memories, but a folder that only claims to be one does not', async () => {
  const p = await project({ files: { 'sub/a': '' } });
  committed(p)('worktree', 'add', '-q', p.path('~/tree'));
  p.write('~/impostor/.git', p.read('~/tree/.git'));
  await inSession(p, [UPLOADS]);
  const found = [];
  for (const cwd of ['sub', '~/tree', '~/impostor'])
    found.push(idsIn((await inSession(p, [lookup('proxy')], [], { cwd }))[0]).length);
  expect(found).toEqual([1, 1, 0]);
});

test("Claude Code's memories are told and found, and never written", async () => {
  const p = await project();
  const folder = `~/.claude/projects/${p.cwd.replace(/[^A-Za-z0-9]/g, '-')}/memory`;
  p.write(`${folder}/MEMORY.md`, '- [Testing](feedback_testing.md) — no mocks');
  p.write(
    `${folder}/feedback_testing.md`,
    '---\nname: Testing\ndescription: No mocks\nmetadata:\n  type: feedback\n---\nUse a real database.',
  );
  const results = await inSession(
    p,
    [lookup('database'), call('MemoryEdit', { id: 'claude/feedback_testing', delete: true })],
    [BYPASS],
  );
  expect(p.model.requests[0].said).toContain('claude/feedback_testing (Testing) — no mocks');
  expect([...results]).toEqual([
    expect.stringContaining('claude/feedback_testing (feedback'),
    expect.stringContaining('only reads'),
  ]);
  expect(readdirSync(p.path(folder))).toHaveLength(2);
});

test("among equally relevant memories, the recent, the used, the tagged and the project's come first", async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  const [old, recent] = ['updated: 2020-01-01', `updated: ${new Date().toISOString()}`];
  for (const [name, content, fields] of [
    ['a1', 'apple', recent],
    ['a2', 'apple', old],
    ['b1', 'bean', old],
    ['b2', 'bean', old],
    ['c1', 'corn', old],
    ['d1', 'date x', `${old}\ntags: [date]`],
    ['d2', 'date date', old],
  ])
    shelf.put(name, content, fields);
  p.write('~/.harness-code/memory/global/c2.md', `---\ntitle: c2\n${old}\n---\ncorn`);
  await inSession(p, [lookup('project/b1')]);
  const results = await inSession(p, [
    ...['apple', 'bean', 'corn', 'date'].map((query) => lookup(query, { limit: 1 })),
    lookup('apple', { min_score: 0.99 }),
  ]);
  expect(results.flatMap(idsIn)).toEqual(['a1', 'b1', 'c1', 'd1'].map((name) => `project/${name}`));
});

test('several processes write and read at once, and nothing is lost', async () => {
  const play = ({ turns, result }) => {
    const [, who] = /WHO(\d)/.exec(turns.map(({ text }) => text).join());
    const own = [0, 1, 2].flatMap((at) => [remember(`Note ${who}${at}`, `word${who}${at}`), lookup(`word${who}${at}`)]);
    return result ? 'Over.' : [...own, remember('Shared', `line${who}`)];
  };
  const p = await project({ script: Array(8).fill(play) });
  const shelf = await shelfOf(p);
  await Promise.all([1, 2, 3, 4].map((who) => p.run(['-p', `WHO${who}`])));
  const results = p.model.requests.flatMap((request) => request.results.map(({ text }) => text));
  expect([shelf.names().length, results.filter((text) => text.startsWith('## Note')).length]).toEqual([13, 12]);
  expect(
    shelf
      .read('shared')
      .match(/^line\d$/gm)
      .sort(),
  ).toEqual(['line1', 'line2', 'line3', 'line4']);
});

test("the library keeps out of the user's memories unless it is asked", async () => {
  const p = await project({ script: [UPLOADS, 'Over.'] });
  await (await open(p)).prompt('go');
  expect([p.results()[0], p.exists('~/.harness-code/memory')]).toEqual([
    expect.stringContaining('Memory is off'),
    false,
  ]);
});
