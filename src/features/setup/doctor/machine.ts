import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { Checkup, Finding, Remote } from '../../../plugin/index.ts';
import type { Settings } from '../../../plugin/settings.ts';
import { outputOf } from '../../../plugin/shell.ts';
import { codeOf, joinWords, messageOf } from '../../../util/index.ts';

const OLDEST_NODE = '20.20';
const PROGRAM_TIMEOUT_MS = 10_000;

export async function checkMachine(checkup: Checkup): Promise<Finding[]> {
  return Promise.all([
    ...(checkup.setup.remote ? [checkFarShell(checkup, checkup.setup.remote)] : []),
    checkSandbox(checkup),
    checkRipgrep(checkup),
    checkGit(checkup),
    checkNode(),
    checkState(checkup),
  ]);
}

async function checkFarShell({ workspace }: Checkup, { origin, name }: Remote): Promise<Finding> {
  const { system, shell } = await workspace.machine();
  const found = { subject: 'Host', detail: `${origin} runs ${system}, with ${shell}.` };
  const remedy = `Install bash on ${name}, since models write their commands for it.`;
  return shell.endsWith('bash') ? { ...found, status: 'ok' } : { ...found, status: 'warning', remedy };
}

async function checkSandbox({ workspace, settings }: Checkup): Promise<Finding> {
  const subject = 'Sandbox';
  const { mode, allowedDomains = [] } = (settings as Settings).sandbox ?? {};
  if (mode === 'off') return { subject, status: 'ok', detail: 'Switched off.' };
  const fault = await workspace.sandboxFault(allowedDomains.length > 0);
  if (!fault) return { subject, status: 'ok', detail: 'Commands can be confined.' };
  const { reason, remedy } = fault;
  return mode === 'always'
    ? { subject, status: 'broken', detail: `It is set to "always", but ${reason}.`, remedy }
    : { subject, status: 'warning', detail: `There is none, so more commands need approval: ${reason}.`, remedy };
}

/** Away from the project, which must not be able to supply the program. */
async function versionOf(program: string, { workspace, setup, signal }: Checkup): Promise<string | undefined> {
  const cwd = setup.remote ? '/' : dirname(process.execPath);
  const printed = await outputOf(workspace, [program, '--version'], { cwd, timeoutMs: PROGRAM_TIMEOUT_MS, signal });
  return /\d+(?:\.\d+)+/.exec(printed ?? '')?.[0];
}

async function checkRipgrep(checkup: Checkup): Promise<Finding> {
  const program = await checkup.workspace.ripgrep();
  if (!program)
    return {
      subject: 'ripgrep',
      status: 'warning',
      detail: 'The host has none, so searches use git, find and grep, and cannot span lines.',
      remedy: 'Install the package ripgrep there.',
    };
  const version = await versionOf(program, checkup);
  if (version) return { subject: 'ripgrep', status: 'ok', detail: version };
  return {
    subject: 'ripgrep',
    status: 'broken',
    detail: `${program} does not run, so Grep and Glob fail.`,
    remedy: program === 'rg' ? 'Install the package ripgrep.' : 'Install harness again, on this machine.',
  };
}

async function checkGit(checkup: Checkup): Promise<Finding> {
  const version = await versionOf('git', checkup);
  if (version) return { subject: 'git', status: 'ok', detail: version };
  return {
    subject: 'git',
    status: 'warning',
    detail: "It does not run, so the model is not told the repository's state.",
    remedy: 'Install git, and put it on the PATH.',
  };
}

function checkNode(): Finding {
  const { node } = process.versions;
  return node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0
    ? { subject: 'Node', status: 'ok', detail: node }
    : { subject: 'Node', status: 'broken', detail: `${node} is too old.`, remedy: `Install ${OLDEST_NODE} or later.` };
}

async function checkState({ host, setup: { state } }: Checkup): Promise<Finding> {
  const subject = 'State folder';
  const probe = join(state, `.doctor-${randomUUID()}`);
  try {
    await host.writeQuickly(probe, Buffer.from('probe'));
    await host.remove(probe);
  } catch (error) {
    return {
      subject,
      status: 'broken',
      detail: `Nothing can be written in ${state} (${codeOf(error) ?? messageOf(error)}).`,
      remedy: 'Make it a folder of your own on a disk with room, or point HARNESS_HOME at one.',
    };
  }
  const isOpenToOthers = process.platform !== 'win32' && (((await host.stat(state))?.mode ?? 0) & 0o077) !== 0;
  if (!isOpenToOthers) return { subject, status: 'ok', detail: state };
  const remedy = `Run: ${joinWords(['chmod', '700', state])}`;
  return { subject, status: 'warning', detail: `Other users can look into ${state}.`, remedy };
}
