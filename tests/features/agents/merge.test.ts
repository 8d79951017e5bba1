import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BYPASS, call } from '../../support/project.ts';
import { numbered } from '../../tools/drive.ts';
import { needsGit } from '../checkpoints/helpers.ts';
import { open } from '../open.ts';
import { ACCEPT, agent, bash, cast, committed } from './support.ts';

needsGit();

const ISOLATED = agent('CHILD', { isolation: 'worktree' });
const apply = ({ raw }) => call('ApplyChanges', { name: /\w{8}-agent-1/.exec(raw)[0] });
const lines = (name, changes = {}) => numbered(9, (n) => changes[n] ?? `${name} ${n}`);
const filesOf = (...names) => Object.fromEntries(names.map((name) => [name, lines(name)]));
const set = (line, ...names) =>
  names.map((name) => `LC_ALL=C sed '${line}s/.*/AGENT/' ${name} > t; mv t ${name}`).join('; ');

test('what merges is applied, conflicts are marked and named, nothing of the user is lost, and /undo takes it back', async () => {
  const files = {
    ...filesOf('near', 'same', 'clean', 'moved', 'moving', 'gone', 'going', 'deleted'),
    image: Buffer.from([0, 1]),
    icon: Buffer.from([0, 1]),
    latin: Buffer.from(lines('é'), 'latin1'),
  };
  const work = `${set(3, 'near', 'same', 'clean', 'moved', 'gone', 'latin')}; mv moving there; rm going deleted; printf '\\0A' | tee image > icon; echo agent > both`;
  const users = {
    near: lines('near', { 5: 'USER' }),
    same: lines('same', { 3: 'USER' }),
    moving: lines('moving', { 5: 'USER' }),
    going: lines('going', { 5: 'USER' }),
    image: '\0U',
    both: 'user\n',
  };
  const meanwhile = () => {
    for (const [name, text] of Object.entries(users)) p.write(name, text);
    p.write('latin', Buffer.from(lines('é', { 5: 'USER' }), 'latin1'));
    renameSync(p.path('moved'), p.path('here'));
    rmSync(p.path('gone'));
    git('add', 'near');
  };
  const TOP = [ISOLATED, 'Ready.', (request) => [apply(request), bash('touch ran')], 'Over.'];
  const p = await cast({ TOP, CHILD: [bash(work), 'x'] }, { files });
  const git = committed(p);
  const session = await open(p, { persist: true, approve: () => true });
  await session.prompt('TOP');
  meanwhile();
  const state = () => [git('status', '--porcelain'), git('diff', '--binary'), p.read('both'), p.read('here')];
  const [before, index] = [state(), git('ls-files', '--stage')];
  await session.prompt('apply');

  const [, result, command] = p.resultsOf('TOP');
  expect(result).toMatch(
    /5 conflicts:\nboth: .*markers\ngoing: .*stays\ngone: .*written\nimage: .*stays\nsame: .*markers/,
  );
  expect(command).toBe('Skipped: an earlier edit left conflicts.');
  expect(['near', 'clean', 'here', 'there', 'gone', 'going', 'image', 'icon'].map((name) => p.read(name))).toEqual([
    lines('near', { 3: 'AGENT', 5: 'USER' }),
    lines('clean', { 3: 'AGENT' }),
    lines('moved', { 3: 'AGENT' }),
    users.moving,
    lines('gone', { 3: 'AGENT' }),
    users.going,
    '\0U',
    '\0A',
  ]);
  expect(p.read('latin', 'latin1')).toBe(lines('é', { 3: 'AGENT', 5: 'USER' }));
  expect(p.read('same')).toBe(lines('same', { 3: '<<<<<<< project\nUSER\n=======\nAGENT\n>>>>>>> agent' }));
  expect(p.read('both')).toMatch(/user\n=======\nagent/);
  expect(['moved', 'moving', 'deleted'].filter(p.exists)).toEqual([]);
  expect([git('show', `${/git show (\w+)/.exec(result)[1]}:image`), git('ls-files', '--stage')]).toEqual([
    '\0A',
    index,
  ]);

  await session.prompt('/undo');
  expect(state()).toEqual(before);
});

test('the gate hears of a file that only the merge brings in', async () => {
  const moveAndApply = (request) => renameSync(p.path('a'), p.path('b')) ?? apply(request);
  const p = await cast(
    { TOP: [ISOLATED, moveAndApply, 'Over.'], CHILD: [bash(set(3, 'a')), 'x'] },
    { files: filesOf('a') },
  );
  committed(p);
  await p.run(['-p', 'TOP', BYPASS, '--disallowedTools', 'Edit(./b)']);
  expect([p.resultsOf('TOP')[1], p.read('b')]).toEqual([expect.stringContaining('Edit(./b)'), lines('a')]);
});

test('changes that the project has already are no conflict', async () => {
  const same = bash(set(3, 'a'));
  const p = await cast({ TOP: [ISOLATED, same, apply, 'Over.'], CHILD: [same, 'x'] }, { files: filesOf('a') });
  committed(p);
  await p.run(['-p', 'TOP', ...ACCEPT]);
  expect([p.resultsOf('TOP')[2], p.exists('.harness-code')]).toEqual(['The project has these changes already.', false]);
});
