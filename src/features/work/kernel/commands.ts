import type { Context } from '../../../plugin/index.ts';
import { plural, UsageError } from '../../../util/index.ts';
import { choose, MAX_DEPTH, modeOf } from './mode.ts';
import { pythonFault } from './python.ts';
import { KERNEL } from './services.ts';

export async function toggle(args: string, context: Context): Promise<void> {
  if (!['', 'on', 'off'].includes(args)) throw new UsageError('Use /rlm, /rlm on or /rlm off.');
  const enabled = args ? args === 'on' : !modeOf(context).enabled;
  const fault = enabled && (await pythonFault(context));
  if (fault) throw new UsageError(fault);
  choose({ enabled }, context);
  // A tool that has been in a request stays in the list.
  const isListed = context.log.preamble()?.tools.some(({ name }) => name === 'Python');
  if (isListed) context.pin('kernel', `The user has turned the Python tool ${enabled ? 'on' : 'off'}.`);
  if (!enabled) await context.service(KERNEL)?.stop();
  context.ui.show(enabled ? 'The Python kernel is on.' : 'The Python kernel is off.');
}

export function setDepth(args: string, context: Context): void {
  if (args && !(/^\d$/.test(args) && Number(args) <= MAX_DEPTH))
    throw new UsageError(`Give /rlm-max-depth a whole number from 0 to ${MAX_DEPTH}.`);
  if (args) choose({ maxDepth: Number(args) }, context);
  const { maxDepth } = modeOf(context);
  context.ui.show(`rlm() may start ${maxDepth === 0 ? 'no' : `${plural(maxDepth, 'level')} of`} subagents.`);
}
