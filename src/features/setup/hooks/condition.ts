import type { CommandEffect, Context } from '../../../plugin/index.ts';
import { coversCall, fitsCommand, namesTool, RULE_FORM, type Rule, withoutEscapes } from '../../../plugin/rules.ts';
import type { CallView } from './call-views.ts';
import type { Hook } from './parse.ts';

/** As in a rule, `Edit` stands for every tool that changes a file. */
const EDITORS = ['Write', 'NotebookEdit'];

/** Whether a hook's `if` holds. It is read as a deny rule would be, so that in doubt a guard runs. */
export async function holds(
  { condition = '*', event, blocksOnFailure }: Hook,
  call: CallView,
  context: Context,
): Promise<boolean> {
  const { setup } = context;
  const spellings =
    event === 'PreToolUse' || blocksOnFailure
      ? await (await import('../../../plugin/rules.ts')).spellingsOf(condition, setup.root, setup, [call.tool])
      : [condition, withoutEscapes(condition)];
  for (const text of new Set(spellings)) {
    const [, name = '', inside] = RULE_FORM.exec(text) ?? [];
    const tool = name.toLowerCase().replace(/^task$/, 'agent');
    if (
      await fits(
        { text, source: 'a hook', tool, specifier: inside && inside !== '*' ? inside : undefined },
        call,
        context,
      )
    )
      return true;
  }
  return false;
}

async function fits(rule: Rule, call: CallView, context: Context): Promise<boolean> {
  if (!namesTool(rule, call.tool) && !(rule.tool === 'edit' && EDITORS.includes(call.tool))) return false;
  if (rule.specifier === undefined || coversCall(rule, call, true)) return true;

  const { cwd, root, home } = context.setup;
  for (const effect of call.effects) {
    if (effect.kind === 'command' && (await runs(rule, effect, home))) return true;
    if (!('path' in effect)) continue;
    const { compilePathPattern } = await import('../../../plugin/rules.ts');
    const { matches } = compilePathPattern(rule.specifier, { cwd, root, home, base: root }, true);
    if (matches(effect.path) || matches(effect.realPath ?? effect.path)) return true;
  }
  return false;
}

async function runs(rule: Rule, { command, cwd }: CommandEffect, home: string): Promise<boolean> {
  const { analyse } = await import('../../../plugin/shell.ts');
  const { mayStop, stops } = await import('../../../plugin/rules.ts');
  const { steps, unknownPrograms } = analyse(command, cwd, home);
  return (
    unknownPrograms !== undefined ||
    fitsCommand(rule.specifier ?? '', command.trim()) ||
    steps.some((step) => stops(rule, step) || mayStop(rule, step))
  );
}
