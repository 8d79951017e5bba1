import type { Context } from '../../../core/context.ts';
import { mayStop, stops } from '../../../permissions/rules/commands.ts';
import { analyse, type Step } from '../../../permissions/shell/analyse.ts';
import { programOf } from '../../../permissions/shell/wrappers.ts';
import { countLines } from '../../../util/index.ts';
import type { ShellCall } from '../invocation.ts';
import { SHELL_POLICY } from '../policy.ts';
import type { Definitions } from './definitions.ts';

/** A longer function, such as nvm, is a program like any script, and rules go by its name. */
const MAX_SHORTHAND_LINES = 20;

/** Throws if the steps call a function that may run what a deny or ask rule covers. The gate saw only its name. */
export function assertWithinRules(
  steps: readonly Step[],
  definitions: Definitions,
  { cwd }: ShellCall,
  context: Context,
): void {
  const rules = context.service(SHELL_POLICY)?.stoppingRules() ?? [];
  if (rules.length === 0) return;
  const called = new Set(steps.map(({ args }) => programOf(args)));
  for (const name of called) {
    const value = definitions.get(`function ${name}`)?.value;
    if (!value || countLines(value) > MAX_SHORTHAND_LINES) continue;
    for (const step of analyse(value, cwd, context.setup.home).steps) {
      const program = programOf(step.args);
      const runsArgument = /^"?\$\{?[@*\d]/.test(step.args[0]?.text ?? '');
      // One that passes its arguments to the program of its own name was judged as that program.
      const rule = rules.find((each) => runsArgument || stops(each, step) || (program !== name && mayStop(each, step)));
      if (rule)
        throw new Error(
          `Not run. The function ${name} may run what the rule ${rule.text} covers. Write its commands out.`,
        );
      called.add(program);
    }
  }
}
