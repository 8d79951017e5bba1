import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quietGitEnvironment } from '../../src/permissions/git/quiet.ts';
import { need } from '../support/programs.ts';
import { commandLine, LINKS, TREE } from './command-lines.ts';
import { commitAll, judged } from './helpers.ts';

function snapshot(folder, found = {}) {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const content = stats.isFile() ? readFileSync(path, 'latin1') : stats.isSymbolicLink() ? readlinkSync(path) : '';
    found[path] = `${stats.mode} ${content}`;
    if (stats.isDirectory()) snapshot(path, found);
  }
  return found;
}

test('a line that is judged read-only changes no byte, mode or name in real bash', { timeout: 0 }, async (context) => {
  need('git', context);
  const p = await judged({ files: TREE, links: LINKS });
  // Git refreshes its index for files that are as new as the index itself.
  for (const name of Object.keys(TREE)) utimesSync(p.path(name), 1e9, 1e9);
  commitAll(p);
  p.write('b.txt', 'changed since\n');
  const env = { ...p.cleanEnv, ...(await quietGitEnvironment([p.cwd], p.policy.workspace)) };
  const before = snapshot(p.cwd);

  const generated = fc.sample(commandLine, { numRuns: fc.readConfigureGlobal().numRuns * 2 });
  let [readOnly, succeeded] = [0, 0];
  for (const line of generated) {
    if ((await p.verdict(line)).answer !== 'run') continue;
    const { status } = spawnSync('bash', ['-c', line], { cwd: p.cwd, env, input: '', timeout: 20_000 });
    expect(snapshot(p.cwd), line).toEqual(before);
    readOnly += 1;
    if (status === 0) succeeded += 1;
  }
  expect(readOnly / generated.length).toBeGreaterThan(0.2);
  expect(readOnly / generated.length).toBeLessThan(0.8);
  expect(succeeded / readOnly).toBeGreaterThan(0.5);
});
