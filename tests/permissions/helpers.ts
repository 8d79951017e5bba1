import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { runAgent } from 'harness-code';
import { onTestFinished } from 'vitest';
import { LocalHost } from '../../src/host/local.ts';
import { judge } from '../../src/permissions/judge/call.ts';
import { listDeniedFiles } from '../../src/permissions/rules/denied-files.ts';
import { parseRules } from '../../src/permissions/rules/parse.ts';
import { configure } from '../../src/runtime/settings.ts';
import { BUILT_INS } from '../../src/service/library.ts';
import { call, project } from '../support/project.ts';

export const MODES = ['default', 'acceptEdits', 'auto', 'plan', 'dontAsk', 'bypassPermissions'];
export const bash = (command) => call('Bash', { command });

/** Runs git in a scratch project, as its user would. */
export const git = (p, ...args) =>
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
    cwd: p.cwd,
    env: { ...p.cleanEnv, GIT_CONFIG_NOSYSTEM: '1' },
    encoding: 'utf8',
    stdio: 'pipe',
  });

export function commitAll(p, folder = '.') {
  git(p, '-C', folder, 'init', '-q', '-b', 'main');
  git(p, '-C', folder, 'add', '-A');
  git(p, '-C', folder, 'commit', '-qm', 'A commit');
}

/**
 * A scratch project, and the gate's verdicts in it. Nothing that is judged is run. `sandbox` holds its settings, and
 * with it a sandbox is taken to be there.
 */
export async function judged({ files, links = {}, cwd = '.', mode = 'default', sandbox, source, ...permissions } = {}) {
  const p = await project({ files });
  for (const [name, target] of Object.entries(links)) symlinkSync(target, p.path(name));
  const { places, ruleSources } = await configure({
    builtIns: BUILT_INS,
    cwd: p.path(cwd),
    env: p.cleanEnv,
    settings: { permissions },
    settingsSource: source,
    readSettingsFiles: true,
    trust: true,
  });
  const workspace = new LocalHost(p.cleanEnv);
  onTestFinished(() => workspace.close());
  const rules = await parseRules(ruleSources, places);
  const folders = [places.cwd];
  const policy = {
    readable: [],
    places,
    folders,
    rules,
    workspace,
    scratch: p.path('../tmp/scratch'),
    deniedFiles: listDeniedFiles(rules, folders, workspace),
    sandbox: {
      mode: sandbox ? 'auto' : 'off',
      excludedCommands: [],
      allowedDomains: [],
      isAvailable: async () => true,
      ...sandbox,
    },
  };

  const intent = (tool, effects, more = {}, inMode = mode) =>
    judge({ callId: '', tool, input: {}, summary: '', effects, ...more }, inMode, policy);
  const verdict = (command, inMode, place = 'inside') =>
    intent('Bash', [{ kind: 'command', command, cwd: places.cwd, sandbox: place }], { input: { command } }, inMode);
  const access = (tool, kind) => async (name, inMode) =>
    intent(tool, [{ kind, path: p.path(name), realPath: await workspace.realPath(p.path(name)) }], {}, inMode);
  const [reading, writing] = [access('Read', 'read'), access('Write', 'write')];
  /** Those of the cases whose answer is not the expected one, each with what was said instead. */
  const others = (ask) => async (expected, cases, inMode) => {
    const found = [];
    for (const one of cases) {
      const { answer, reason } = await ask(one, inMode);
      if (answer !== expected) found.push(`${one} => ${answer}: ${reason}`);
    }
    return found;
  };
  return {
    ...p,
    policy,
    intent,
    verdict,
    reading,
    writing,
    commandsNot: others(verdict),
    readsNot: others(reading),
    writesNot: others(writing),
  };
}

/** One case to a line, as it would be typed. `⏎` is a line break within a case, and `＄` a dollar before a brace. */
export const lines = ({ raw: [text] }) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('＄', '$').replaceAll('\\`', '`'));

/** Runs the project's script through the library with the sandbox off, and gives what the model was told. */
export async function play(p, permissions = {}, options = {}) {
  await runAgent('go', { ...p.options, settings: { permissions, sandbox: { mode: 'off' } }, ...options });
  return p.results();
}
