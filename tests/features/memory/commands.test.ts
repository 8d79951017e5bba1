import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, project } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { inSession, remember, shelfOf } from './support.ts';

test('/memory browses, injects, edits and deletes', async () => {
  const p = await project({ script: ['Fine.'], files: { '~/editor': '#!/bin/sh\nsed -i s/8080/9090/ "$1"' } });
  chmodSync(p.path('~/editor'), 0o755);
  const shelf = await shelfOf(p);
  shelf.put('port', `${'Some words. '.repeat(20)}It is 8080.`);
  const t = await readyTerminal(p, [], { env: { EDITOR: p.path('~/editor') } });
  const choose = async (steps) => {
    t.say('/memory');
    await t.sees(/^Memories/m);
    t.type(KEYS.enter);
    await t.sees('Give it to the model');
    t.type(KEYS.down.repeat(steps) + KEYS.enter);
  };
  await choose(1);
  await t.sees('Changed project/port.');
  await choose(0);
  await t.sees('with your next prompt');
  t.say('go');
  await t.sees(/Fine.*took/s);
  await choose(2);
  await t.sees('Deleted project/port.');
  expect([p.model.requests[0].said, shelf.names(), shelf.names('archive').length]).toEqual([
    expect.stringContaining('It is 9090.'),
    [],
    2,
  ]);
});

test('a write shows in the transcript', async () => {
  const p = await project({ script: [remember('Port', 'It is 8080.'), 'Over.'] });
  const t = await readyTerminal(p);
  t.say('go');
  await t.sees(/MemoryWrite Port +done\n +project\/port: It is 8080\./);
});

test('from a shell, memory searches and shows, and names a wrong word', async () => {
  const p = await project();
  (await shelfOf(p)).put('port', 'It is 8080.');
  expect((await p.run(['memory', 'search', 'which port?'])).stdout).toBe('project/port  project  It is 8080.\n');
  expect((await p.run(['memory', 'show', 'port'])).stdout).toContain('It is 8080.');
  expect(await p.run(['memory', 'show', 'nothing'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no memory nothing'),
  });
});

test('a file with an odd name has an id that works, typed, from a shell and for the model', async () => {
  const p = await project({ script: ['Fine.'] });
  const shelf = await shelfOf(p);
  shelf.put("bob's notes (old)", 'It is 8080.');
  const id = "project/bob's notes (old)";
  for (const args of [
    ['memory', 'show', id],
    ['memory', 'show', ...id.split(' ')],
    ['-p', `/memory show ${id}`],
  ])
    expect((await p.run(args)).stdout).toContain('It is 8080.');
  await p.run(['-p', 'go']);
  expect(p.model.requests[0].said).toContain(`- ${id} (`);
});

test('frontmatter with no fields is no flaw', async () => {
  const p = await project();
  p.write(`${(await shelfOf(p)).folder}/port.md`, '---\n---\nIt is 8080.');
  expect(await p.run(['memory', 'list'])).toMatchObject({
    stdout: expect.stringMatching(/project +It is 8080/),
    stderr: '',
  });
});

test('an edit cannot leave a memory without a title', async () => {
  const p = await project();
  const shelf = await shelfOf(p);
  shelf.put('port', 'It is 8080.');
  expect((await inSession(p, call('MemoryEdit', { id: 'port', title: ' ' })))[0]).toContain('needs a title');
  expect(shelf.read('port')).toContain('title: port');
});
