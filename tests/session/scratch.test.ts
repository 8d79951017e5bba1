import { expect, test } from 'vitest';
import { project, scratchOf } from '../support/project.ts';

const ID = '00000000-0000-4000-8000-00000000000';

test('sessions whose ids begin alike have scratch folders of their own', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  for (const last of [1, 2]) await p.run(['-p', 'go', '--session-id', ID + last]);
  expect(new Set(p.model.requests.map(scratchOf)).size).toBe(2);
});

test('a session that names no scratch folder keeps the one that it had, and removing it spares what was moved there', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  await p.run(['-p', 'go', '--session-id', `${ID}1`]);
  const [log] = p.logs();
  p.write(log, p.read(log).replace(/,"scratch":"[\w-]+"/, ''));
  const folder = `~/.harness-code/scratch/${ID.slice(0, 13)}`;
  for (const name of ['plan.md', 'removed/.vscode.removed-1/settings.json']) p.write(`${folder}/${name}`, '');
  await p.run(['-c', '-p', 'go on']);
  expect(p.model.requests.at(-1).said).toContain(p.path(folder));
  await p.run(['sessions', 'remove', `${ID}1`]);
  expect(['plan.md', 'removed/.vscode.removed-1/settings.json'].map((name) => p.exists(`${folder}/${name}`))).toEqual([
    false,
    true,
  ]);
});
