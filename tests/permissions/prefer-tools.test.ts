import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { bash, play } from './helpers.ts';

const bypass = { permissionMode: 'bypassPermissions' };
const files = { a: 'text\n' };

test('with preferTools, a lone cat or grep, and sed -i, are sent back with the tool to use', async () => {
  const p = await project({ files, script: [['cat a', 'cd . && grep -n t a', 'sed -i s/t/x/ a'].map(bash), 'ok'] });
  const results = await play(p, { preferTools: true }, bypass);
  expect(results.map((text) => /^Refused.*Use (\w+)/.exec(text)?.[1])).toEqual(['Read', 'Grep', 'Edit']);
  expect(p.read('a')).toBe('text\n');
});

test('a model that has no Edit is told of ApplyPatch', async () => {
  const p = await project({ files, provider: 'openai', model: 'gpt-5', script: [bash('sed -i s/t/x/ a'), 'ok'] });
  expect(await play(p, { preferTools: true }, bypass)).toEqual([expect.stringContaining('ApplyPatch')]);
});

test('what no tool does still runs', async () => {
  const commands = ['cat a | sort', 'cat a > b; cat b', 'sed -n p a', 'grep text <<< text'];
  const p = await project({ files, script: [commands.map(bash), 'ok'] });
  expect((await play(p, { preferTools: true }, bypass)).map((text) => text.trim())).toEqual(commands.map(() => 'text'));
});

test('without the setting, cat runs', async () => {
  const p = await project({ files, script: [bash('cat a'), 'ok'] });
  expect(await play(p)).toEqual([expect.stringMatching(/^text/)]);
});
