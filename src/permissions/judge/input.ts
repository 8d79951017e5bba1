// Typing into a program is running code, with the rights that its job was given.

import type { CommandEffect, InputEffect } from '../../core/action.ts';
import type { Intent, PermissionMode } from '../../core/gate.ts';
import { examineCommand } from '../command/facts.ts';
import { judgeCommand } from '../command/judge.ts';
import { lossFrom } from '../loss/uncommitted.ts';
import { hasPathLimits, type Policy } from '../policy.ts';
import { stopsLine } from '../rules/commands.ts';
import { namesTool, type Rule } from '../rules/rule.ts';
import { allowedBy, askedBy, deniedBy, PLANNING, strictest, type Verdict } from '../verdict.ts';
import { editsFreely } from './path.ts';

/** How debuggers, editors and database clients are told to run a line in a shell. */
const SHELL_ESCAPE = /^\s*(?:\x1b*:?!|\\!|\.?(?:shell|system)\s)/;
/** Keys that edit, complete or recall, and a shell's own ways to repeat a line. */
const EDITING = /[\x00-\x02\x04-\x09\x0b-\x1f\x7f]|![!\w$*^#?:-]|^\^/m;

/** An editor's ways to start a program, and a rebase's `exec` line. */
const STARTS_PROGRAM =
  /(?:^|\x1b):(?:[%\d,.$]*(?:[rw] )?!|(?:sh|shell|ter\w*|py\w*|lua|perl|make?)\b|.*\bsystem\w*\()|(?:^|\b[ioOA]|c[wc])(?:exec|x) \S/m;
const SHARES_GIT_ACCESS: Verdict = {
  answer: 'askPerson',
  reason: 'it would let a program other than git write in .git',
};

/** `allowed` is an allow rule that covers the call. */
export async function judgeInput(
  effect: InputEffect,
  intent: Intent,
  allowed: Rule | undefined,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict> {
  if (mode === 'plan') return PLANNING;
  const access = judgeAccess(effect, intent, allowed, mode, policy);
  // Ctrl+C and Ctrl+D at the end of a line change nothing in it.
  const text = effect.text.replace(/[\x03\x04]+$/, '').replaceAll('\x03', '\n');
  const objections = effect.mayReachShell
    ? await objectionsInShell(text, effect, mode, policy)
    : await objectionsInProgram(text, effect, mode, policy);
  if (effect.canWriteGit && STARTS_PROGRAM.test(text)) objections.push(SHARES_GIT_ACCESS);
  const verdict = strictest([...objections, access]) ?? access;
  if (objections.length === 0 || verdict.answer === 'refuse') return verdict;
  const concerns = access.answer === 'run' ? objections : [...objections, access];
  return { answer: verdict.answer, reason: concerns.map(({ reason }) => reason).join(', and ') };
}

const runsUnasked = (isConfined: boolean, mode: PermissionMode, { sandbox }: Policy): boolean =>
  isConfined && editsFreely(mode) && sandbox.autoAllows !== false;

/** Whether the model may type into the job at all, whatever the text. */
function judgeAccess(
  { job, isConfined }: InputEffect,
  { tool, subject }: Intent,
  allowed: Rule | undefined,
  mode: PermissionMode,
  policy: Policy,
): Verdict {
  const { rules, sandbox } = policy;
  const isAllOfBash = (rule: Rule): boolean => rule.specifier === undefined && namesTool(rule, 'Bash');
  const [denied, asked] = [rules.deny.find(isAllOfBash), rules.ask.find(isAllOfBash)];
  const reason = `it types into a program${isConfined ? '' : ' that runs outside the sandbox'}`;
  if (denied) return deniedBy(denied);
  if (!isConfined && sandbox.mode === 'always')
    return { answer: 'refuse', reason: 'the settings let no command out of the sandbox' };
  if (asked) return askedBy(asked);
  if (!isConfined && hasPathLimits(policy)) return { answer: 'mustAsk', reason };

  const rule = allowed ?? (isConfined ? rules.allow.find(isAllOfBash) : undefined);
  if (rule) return allowedBy(rule);
  if (runsUnasked(isConfined, mode, policy)) return { answer: 'run', reason: 'it runs in the sandbox' };
  return {
    answer: isConfined ? 'ask' : 'askPerson',
    reason,
    remedies: [
      { label: `any input to ${job}`, allow: [`${tool}(${subject})`], isUnsaved: true },
      { label: `${tool}, for every job`, allow: [tool] },
    ],
  };
}

const asCommand = (command: string, { cwd, isConfined }: InputEffect): CommandEffect => ({
  kind: 'command',
  command,
  cwd,
  sandbox: isConfined ? 'inside' : undefined,
});

/**
 * Judges text typed into a shell as a Bash command. A plain `ask` is left out, since `judgeAccess` settles that for the
 * whole job.
 */
async function objectionsInShell(
  text: string,
  effect: InputEffect,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict[]> {
  if (text.trim() === '') return [];
  const command = asCommand(text, effect);
  const verdict = await judgeCommand(command, 'Bash', mode, policy);
  const { line, rules } = await examineCommand(command, 'Bash', mode, policy);
  const unknown = EDITING.test(text) ? 'it edits or recalls a line' : line.unknownPrograms;
  const hasRules = rules.deny.length + rules.ask.length > 0;
  // Where commands run unasked, any `ask` has a particular cause, and so it stands.
  const isOrdinary =
    verdict.answer === 'ask' && (unknown !== undefined || !runsUnasked(effect.isConfined, mode, policy));
  const objections = verdict.answer === 'run' || isOrdinary ? [] : [verdict];
  if (unknown)
    objections.push({
      answer: hasRules ? 'mustAsk' : 'askPerson',
      reason: `what a shell would run is not known (${unknown})`,
    });
  return objections;
}

/** Judges text typed into another program, such as a REPL. Only a line that plainly is a shell command counts. */
async function objectionsInProgram(
  text: string,
  effect: InputEffect,
  mode: PermissionMode,
  policy: Policy,
): Promise<Verdict[]> {
  const objections: Verdict[] = [];
  for (const typed of new Set(text.split('\n').map((line) => line.replace(SHELL_ESCAPE, '').trim()))) {
    if (!typed) continue;
    const { line, rules } = await examineCommand(asCommand(typed, effect), 'Bash', mode, policy);
    const fits = (rule: Rule): boolean => stopsLine(rule, typed, line.steps);
    const [denied, asked] = [rules.deny.find(fits), rules.ask.find(fits)];
    const loss = await lossFrom(line.steps, effect.isConfined && editsFreely(mode), policy);
    if (denied) objections.push(deniedBy(denied));
    if (asked) objections.push(askedBy(asked));
    if (loss) objections.push({ answer: 'askPerson', reason: loss });
  }
  return objections;
}
