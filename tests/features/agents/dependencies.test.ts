import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { need } from '../../support/programs.ts';
import { needsGit } from '../checkpoints/helpers.ts';
import { ACCEPT, agent, bash, cast, committed } from './support.ts';

needsGit();

const TOP = [agent('CHILD', { isolation: 'worktree' }), 'Over.'];

/** What `pip install -e` leaves for a flat layout: a finder that knows where the package is. */
const finderFor = (folder) => `import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "flat": return importlib.util.spec_from_file_location(name, "${folder}/__init__.py")
sys.meta_path.append(Finder)
`;

test("the project's editable installs import the agent's code, and a way round that is called out", async (context) => {
  need('python3', context);
  const files = {
    '.gitignore': '__pycache__\n',
    '.venv/.gitignore': '*\n',
    'src/nested/__init__.py': 'who = "project"',
    'src/removed.py': '',
    'flat/__init__.py': 'who = "project"',
  };
  const run = (code) => `python -c '${code}' 2>&1 | tail -1`;
  const who = run('import nested, flat, installed; print(nested.who, flat.who)');
  const CHILD = [
    bash(`echo 'who = "agent"' | tee flat/__init__.py > src/nested/__init__.py; rm src/removed.py; mkdir t; cd t`),
    bash(who),
    bash(run('import removed')),
    bash(`PYTHONPATH=. ${who}`),
    () => bash(`(cd ${p.cwd} && true)`),
    bash('export PYTHONPATH=.'),
    bash(who),
    'x',
  ];
  const p = await cast({ TOP, CHILD }, { files });
  execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: p.cwd });
  const site = `.venv/lib/${readdirSync(p.path('.venv/lib'))[0]}/site-packages`;
  p.write(`${site}/installed.py`, finderFor(p.path('flat')));
  p.write(`${site}/editable.pth`, `${p.path('src')}\nimport installed\n`);
  committed(p);
  await p.run(['-p', 'TOP', ...ACCEPT, '--allowedTools', 'Bash'], {
    env: { PATH: `${p.path('.venv/bin')}:${p.cleanEnv.PATH}` },
  });

  expect(p.asked.CHILD[0].raw).toMatch(/missing: \.venv\/.*\.venv\/bin\/python/);
  expect(p.resultsOf('CHILD').slice(1)).toEqual([
    'agent agent',
    expect.stringContaining('removed is not in this worktree'),
    expect.stringMatching(/^project project.*proves nothing/s),
    expect.stringContaining('ran in the project itself'),
    expect.stringContaining('proves nothing'),
    expect.stringContaining('proves nothing'),
  ]);
});

test("workspace packages lead to the agent's code, and the others to the project's node_modules", async () => {
  const files = {
    '.gitignore': 'node_modules/\n',
    'packages/a/index.js': 'module.exports = "project"',
    'node_modules/@other/b/index.js': 'module.exports = "installed"',
    'node_modules/@own/.keep': '',
  };
  const work = `echo 'module.exports = "agent"' > packages/a/index.js; node -p 'require("@own/a") + " " + require("@other/b")'`;
  const p = await cast({ TOP, CHILD: [bash(work), 'x'] }, { files });
  symlinkSync('../../packages/a', p.path('node_modules/@own/a'));
  committed(p);
  await p.run(['-p', 'TOP', ...ACCEPT, '--allowedTools', 'Bash']);

  expect(p.asked.CHILD[0].raw).toContain('missing: node_modules/');
  expect(p.resultsOf('CHILD')).toEqual(['agent installed']);
  expect(p.resultsOf('TOP')[0]).not.toContain('node_modules');
});
