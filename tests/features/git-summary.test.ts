import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { open } from './open.ts';

async function repository(context, files) {
  const program = need('git', context);
  const p = await project({ files, script: ['ok', 'ok'] });
  const git = (...args) =>
    execFileSync(program, ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: p.cwd,
      env: p.cleanEnv,
    });
  git('init', '-qb', 'trunk');
  git('add', '.');
  git('commit', '-qm', 'First commit');
  return { ...p, git };
}

test('the model is told once, outside the system prompt, of the branch, some changes and the commits', async (context) => {
  const p = await repository(context, { '说明.txt': 'a' });
  p.write('说明.txt', 'changed');
  for (let at = 0; at < 12; at += 1) p.write(`new-${at}`, '');
  const session = await open(p);
  await session.prompt('one');
  p.write('a-later-file', '');
  await session.prompt('two');

  const [first, second] = p.model.requests;
  expect(first.said).toMatch(/git was on trunk.* M 说明\.txt.*and 3 more.*First commit/s);
  expect(first.system).not.toContain('trunk');
  expect(second.said).toBe('two');
});

test("nothing that the repository's config names is run", async (context) => {
  const p = await repository(context, { 'a.txt': 'a', '.gitattributes': '*.txt filter=mark' });
  p.write('../mark', `#!/bin/sh\ntouch ${p.path('../ran')}\ncat\n`);
  chmodSync(p.path('../mark'), 0o755);
  for (const key of ['core.fsmonitor', 'filter.mark.clean', 'core.pager']) p.git('config', key, p.path('../mark'));
  p.write('a.txt', 'b');
  await (await open(p)).prompt('go');

  expect(p.model.requests[0].said).toContain('M a.txt');
  expect(p.exists('../ran')).toBe(false);
});
