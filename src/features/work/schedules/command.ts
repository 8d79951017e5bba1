import type { Context } from '../../../plugin/index.ts';
import { messageOf, oneLine, UsageError } from '../../../util/index.ts';
import { describeJob, jobsOf } from './jobs.ts';

export function runCommand(args: string, context: Context): void {
  const jobs = jobsOf(context);
  const [, target] = /^delete\s+(\S+)$/.exec(args) ?? [];
  if (args && !target) throw new UsageError('Use /schedules, /schedules delete ID or /schedules delete all.');
  if (jobs.list().length === 0) context.ui.show('Nothing is scheduled.');
  else if (target) deleteJobs(target === 'all' ? jobs.list().map(({ id }) => id) : [target], context);
  else {
    const entries = jobs.list().map((job) => `${describeJob(job)}\n${oneLine(job.prompt, 400)}`);
    context.ui.show(entries.join('\n\n'));
  }
}

function deleteJobs(ids: string[], context: Context): void {
  try {
    for (const id of ids) jobsOf(context).delete(id);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
  context.note('schedules', `The user deleted the scheduled ${ids.join(', ')}.`);
  context.ui.show(`Deleted ${ids.join(', ')}.`);
}
