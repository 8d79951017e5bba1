import type { CommandEffect } from '../core/action.ts';
import type { Intent } from '../core/gate.ts';
import type { Setup } from '../core/setup.ts';
import { coversCall } from '../permissions/judge/call.ts';
import { mayStop, stops } from '../permissions/rules/commands.ts';
import { compilePathPattern } from '../permissions/rules/path-pattern.ts';
import { fitsCommand, namesTool, RULE_FORM, type Rule, withoutEscapes } from '../permissions/rules/rule.ts';
import { spellingsOf } from '../permissions/rules/spellings.ts';
import { analyse } from '../permissions/shell/analyse.ts';

/** As in a rule, `Edit` stands for every tool that changes a file. */
const EDITORS = ['Write', 'NotebookEdit'];

/**
 * Whether a call matches a permission rule that is read as a deny rule would be: in doubt, it does.
 * With `forgivesSlips`, a miswritten rule also matches what it was evidently meant to.
 */
export async function matchesRule(
  written: string,
  call: Intent,
  setup: Setup,
  forgivesSlips: boolean,
): Promise<boolean> {
  const spellings = forgivesSlips
    ? await spellingsOf(written, setup.root, setup, [call.tool])
    : [written, withoutEscapes(written)];
  return spellings.some((text) => {
    const [, name = '', inside] = RULE_FORM.exec(text) ?? [];
    const tool = name.toLowerCase().replace(/^task$/, 'agent');
    return fits({ text, source: '', tool, specifier: inside && inside !== '*' ? inside : undefined }, call, setup);
  });
}

function fits(rule: Rule, call: Intent, { cwd, root, home }: Setup): boolean {
  const { specifier } = rule;
  if (!namesTool(rule, call.tool) && !(rule.tool === 'edit' && EDITORS.includes(call.tool))) return false;
  if (specifier === undefined || coversCall(rule, call, true)) return true;
  return call.effects.some((effect) => {
    if (effect.kind === 'command') return runs(rule, effect, home);
    if (!('path' in effect)) return false;
    const { matches } = compilePathPattern(specifier, { cwd, root, home, base: root }, true);
    return matches(effect.path) || matches(effect.realPath ?? effect.path);
  });
}

function runs(rule: Rule, { command, cwd }: CommandEffect, home: string): boolean {
  const { steps, unknownPrograms } = analyse(command, cwd, home);
  return (
    unknownPrograms !== undefined ||
    fitsCommand(rule.specifier ?? '', command.trim()) ||
    steps.some((step) => stops(rule, step) || mayStop(rule, step))
  );
}
