import { expect, test } from 'vitest';
import { container, farProject } from '../../support/hosts.ts';
import { BYPASS, call, project } from '../../support/project.ts';
import { editor, FILES } from './support.ts';

const read = call('Read', { file_path: 'a.txt' });
const edit = call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' });

test('an edit keeps unsaved text and line endings, and /undo takes back only the edit', async () => {
  const p = await project({ files: { 'a.txt': 'one\r\n' }, script: [read, edit, 'Done.', 'Done.'] });
  const e = await editor(p, { args: [BYPASS], capabilities: FILES });
  const path = p.path('a.txt');
  e.buffers.set(path, 'one\nunsaved\n');
  const thread = await e.open();
  await thread.prompt('edit');
  expect(p.results()[0]).toContain('unsaved');
  expect([e.buffers.get(path), p.read('a.txt')]).toEqual(['two\nunsaved\n', 'two\r\nunsaved\r\n']);

  await thread.prompt('/undo');
  expect([e.buffers.get(path), p.read('a.txt')]).toEqual(['one\nunsaved\n', 'one\r\nunsaved\r\n']);

  e.buffers.set(path, 'typed since\n');
  await thread.prompt('/redo');
  expect(e.buffers.get(path)).toBe('typed since\n');
});

test('what a command writes counts before the editor has seen it, and checkpoints ask the editor nothing', async () => {
  const p = await project({
    files: { 'a.txt': 'one\n', 'b.txt': 'other\n', 'w.cjs': "require('fs').writeFileSync('a.txt', 'fresh');" },
    script: [read, call('Bash', { command: 'node w.cjs' }), read, 'Done.', 'Done.'],
  });
  const e = await editor(p, { args: [BYPASS], capabilities: FILES });
  e.buffers.set(p.path('a.txt'), 'one\n');
  await (await e.open()).prompt('go');
  expect(p.results()[2]).toContain('fresh');
  expect(new Set(e.reads)).toEqual(new Set([p.path('a.txt')]));
});

test('an edit is not made over what was typed while it waited for approval', async () => {
  const p = await project({ files: { 'a.txt': 'one\n' }, script: [read, edit, 'Stopped.', 'Stopped.'] });
  const permit = () => {
    e.buffers.set(p.path('a.txt'), 'one more\n');
    return { outcome: { outcome: 'selected', optionId: 'once' } };
  };
  const e = await editor(p, { capabilities: FILES, permit });
  await (await e.open()).prompt('edit');
  expect(p.results()[1]).toContain('changed while this call was waiting');
  expect(e.buffers.get(p.path('a.txt'))).toBe('one more\n');
});

test('a buffer that the editor fails to give is not replaced', async () => {
  const p = await project({ files: { 'a.txt': 'one\n' }, script: [read, edit, 'Done.', 'Done.'] });
  const onRead = () => {
    throw new Error('busy');
  };
  const e = await editor(p, { args: [BYPASS], capabilities: FILES, onRead });
  e.buffers.set(p.path('a.txt'), 'one\nunsaved\n');
  await (await e.open()).prompt('edit');
  expect([e.buffers.get(p.path('a.txt')), p.read('a.txt')]).toEqual(['one\nunsaved\n', 'two\n']);
});

test('a far project’s file is not mixed up with the editor’s file of the same path', async (context) => {
  const p = await farProject(await container(context), {
    files: { 'a.txt': 'one\n' },
    script: [read, edit, 'Done.', 'Done.'],
  });
  const e = await editor(p, { args: [BYPASS], capabilities: FILES });
  e.buffers.set(p.path('a.txt'), 'one here\n');
  await (await e.open()).prompt('edit');
  expect([e.buffers.get(p.path('a.txt')), p.read('a.txt')]).toEqual(['one here\n', 'two\n']);
});
