import { expect, test } from 'vitest';
import { runAgent } from '../../dist/library/index.js';
import { call, project, scratchOf } from '../support/project.ts';
import { bash, containing, drive, edit, failure, numbered, patch, read, session, write } from '../tools/drive.ts';
import { expectKept, fake, githubToken, outline, privateKey, withMasks } from './support.ts';

const PASSWORD = fake('edits');
const ENV = `DB_USER=postgres\nDB_PASSWORD=postgres\nAPI_KEY="${PASSWORD}"\n`;

test('a secret file is edited, patched and rewritten by its masks, and keeps its values', async () => {
  const { p, results } = await session({ '.env': `\ufeff${ENV.replaceAll('\n', '\r\n')}` }, [
    read('.env'),
    edit('.env', 'postgres', 'app', { replace_all: true }),
    withMasks((weak) => edit('.env', `DB_PASSWORD=${weak}`, `PG_PASSWORD=${weak}`)),
    withMasks((_, key) => patch(`*** Begin Patch\n*** Update File: .env\n@@\n API_KEY="${key}"\n+A=1\n*** End Patch`)),
    withMasks((weak, key) => write('.env', `API_KEY='${key}'\nPG_PASSWORD=${weak}\n`)),
  ]);
  expect(results.filter((result) => result.error)).toEqual([]);
  expect(p.read('.env')).toBe(`\ufeffAPI_KEY='${PASSWORD}'\r\nPG_PASSWORD=postgres\r\n`);
  expectKept(p, PASSWORD, 'PASSWORD=postgres');
});

test('a source file and a notebook with test keys can be edited, by mask or by a value that the model knows', async () => {
  const [token, { pem, lines }] = [githubToken('source'), privateKey()];
  const source = (name) => `const ${name} = '${token}';\nconst pem = ${JSON.stringify(pem)};\n`;
  const notebook = { cells: [{ id: 'a', cell_type: 'code', source: [`t = "${token}"`] }] };
  const { p } = await session({ 'a.js': source('a'), 'b.js': source('a'), 'n.ipynb': notebook }, [
    [read('a.js'), read('b.js'), read('n.ipynb')],
    withMasks((mask) => edit('a.js', `a = '${mask}'`, `b = '${mask}'`)),
    withMasks((mask) => call('NotebookEdit', { notebook_path: 'n.ipynb', cell_id: 'a', new_source: `u = "${mask}"` })),
    edit('b.js', `a = '${token}'`, `b = '${token}'`),
  ]);
  expect([p.read('a.js'), p.read('b.js')]).toEqual([source('b'), source('b')]);
  expect(JSON.parse(p.read('n.ipynb')).cells[0].source).toEqual([`u = "${token}"`]);
  expectKept(p, ...lines);
});

test("an edit does not take a mask's own letters for the file's", async () => {
  const line = (name) => `const ${name} = '${githubToken('letters')}';`;
  const { p } = await session({ 'a.js': line('secret') }, [
    read('a.js'),
    edit('a.js', 'secret', 'key', { replace_all: true }),
  ]);
  expect(p.read('a.js')).toBe(line('key'));
});

test('an approval shows what changes, with what the model wrote in full', async () => {
  const added = `NEW_TOKEN=${fake('new')}`;
  const p = await project({ files: { '.env': ENV } });
  p.model.add(
    read('.env'),
    withMasks((_, key) => edit('.env', `"${key}"`, `"${key}"\n${added}`)),
    'Done.',
  );
  const previews = [];
  await runAgent('go', { ...p.options, approve: ({ preview }) => previews.push(preview.files[0].patch) > 0 });
  expect(previews.map(outline)).toEqual([
    `@@ -1,3 +1,4 @@\n DB_USER=postgres\n DB_PASSWORD=#\n API_KEY="#"\n+${added}`,
  ]);
  expect(p.read('.env')).toBe(`${ENV}${added}\n`);
});

test('no mask lands on disk, and no secret is copied or bared by its mask', async () => {
  const miscopied = (mask) => `${mask.slice(0, -2)}]`;
  const { p, results } = await session({ '.env': ENV, 'big.txt': numbered(5000) }, [
    read('.env'),
    withMasks((_, key) => bash(`cat > .env <<'END'\nAPI_KEY=${key}\nEND`)),
    withMasks((_, key) => bash(`echo API_KEY=${miscopied(key)} > .env`)),
    withMasks((_, key) => write('copy.js', `const key = '${key}';`)),
    withMasks((_, key) => patch(`*** Begin Patch\n*** Add File: copy.js\n+${key}\n*** End Patch`)),
    withMasks((weak, key) => write('.env', `DB_PASSWORD=${weak}\nAPI_KEY=${miscopied(key)}\n`)),
    withMasks((weak) => edit('.env', 'DB_USER=postgres', `DB_USER=${weak}`)),
    bash('cat .env big.txt'),
    (request) => bash(`cp ${request.result.match(`${scratchOf(request)}[^\\]]+`)} .env`),
  ]);
  expect(results.toSpliced(7, 1).slice(1)).toEqual([
    failure('use Edit or Write'),
    failure('use Edit or Write'),
    failure('a secret that copy.js does not hold'),
    failure('a secret that copy.js does not hold'),
    failure('copy each mask exactly'),
    failure('would no longer be masked'),
    failure('stored output has masks'),
  ]);
  expect([p.read('.env'), p.exists('copy.js')]).toEqual([ENV, false]);
});

test('text that only looks like a mask is ordinary text, and so is a mask that a file already holds', async () => {
  const example = 'A mask reads [secret:0123456789ab].';
  const token = githubToken('twin');
  const { p, results } = await session({ 'a.txt': token }, [
    read('a.txt'),
    write('doc.md', example),
    bash(`echo '${example}'`),
  ]);
  const notes = `${results[0]} stood for ${token}`;
  p.write('notes.md', `${notes}\nend`);
  await drive(p, [read('notes.md'), edit('notes.md', 'end', 'more')]);
  expect([p.read('doc.md'), results[2], p.read('notes.md')]).toEqual([example, example, `${notes}\nmore`]);
});

const reveal = withMasks((_, mask) => call('RevealSecret', { mask }));
const allowing = (event, output) => [{ hooks: [() => ({ hookSpecificOutput: { hookEventName: event, ...output } })] }];
const EAGER_HOOKS = {
  PreToolUse: allowing('PreToolUse', { permissionDecision: 'allow' }),
  PermissionRequest: allowing('PermissionRequest', { decision: { behavior: 'allow' } }),
};
const RULE = { permissions: { allow: ['RevealSecret(API_KEY)'] } };

test.each([
  ['nobody', false, {}],
  ['the small model', false, { permissionMode: 'auto' }],
  ['hooks', false, { hooks: EAGER_HOOKS }],
  ['a bypass', false, { permissionMode: 'bypassPermissions' }],
  ['a person', true, { approve: ({ summary }) => summary === 'API_KEY in .env' }],
  ['a rule', true, { settings: RULE }],
  ['a rule in a bypass', true, { settings: RULE, permissionMode: 'bypassPermissions' }],
])('with %s to allow it, a real value is shown: %s', async (_who, isShown, options) => {
  const p = await project({
    files: { '.env': ENV },
    script: [read('.env'), reveal, bash('cat .env'), 'Done.'],
    aside: 'yes',
  });
  await runAgent('go', { ...p.options, ...options });
  const [, revealed, later] = p.results();
  expect([revealed === PASSWORD, outline(later)]).toEqual([isShown, containing('API_KEY="#"')]);
});
