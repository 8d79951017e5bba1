import { type Action, type Context, defineTool } from '../../../plugin/index.ts';
import { oneLine } from '../../../util/index.ts';
import createDescription from './create.md';
import { describeJob, type Jobs, jobsOf } from './jobs.ts';
import { timingOf } from './timing.ts';

const MAX_PROMPT_CHARS = 8000;

function onJobs(summary: string, context: Context, run: (jobs: Jobs) => string): Action {
  if (context.depth > 0) throw new Error('Only the main session has schedules. Say in your report what to schedule.');
  return { summary, effects: [{ kind: 'session' }], run: () => run(jobsOf(context)) };
}

const cronCreate = defineTool({
  name: 'CronCreate',
  description: createDescription,
  deferred: true,
  inputSchema: {
    type: 'object',
    properties: {
      cron: { type: 'string', description: 'Minute, hour, day of month, month, day of week: "30 9 * * 1-5"' },
      prompt: { type: 'string' },
      recurring: { type: 'boolean', description: 'True by default. False runs it once, at the next match' },
      timezone: { type: 'string', description: "An IANA name. By default, the user's" },
    },
    required: ['cron', 'prompt'],
  },
  prepare({ cron, prompt, recurring: isRecurring = true, timezone }, context) {
    if (prompt.trim() === '') throw new Error('The prompt is empty.');
    if (prompt.length > MAX_PROMPT_CHARS)
      throw new Error(`The prompt is over ${MAX_PROMPT_CHARS} characters. Put the details in a file, and name that.`);
    const timing = timingOf(cron, timezone, isRecurring, Date.now());
    return onJobs(
      `${timing.cron}: ${prompt}`,
      context,
      (jobs) => `Scheduled ${describeJob(jobs.create({ ...timing, prompt, isRecurring }))}.`,
    );
  },
});

const cronList = defineTool({
  name: 'CronList',
  description: "Lists this session's scheduled prompts.",
  deferred: true,
  inputSchema: { type: 'object', properties: {} },
  prepare: (_input, context) =>
    onJobs('CronList', context, (jobs) => {
      const lines = jobs.list().map((job) => `${describeJob(job)}: ${oneLine(job.prompt, 400)}`);
      return lines.join('\n') || 'Nothing is scheduled.';
    }),
});

const cronDelete = defineTool({
  name: 'CronDelete',
  description: 'Deletes a scheduled prompt.',
  deferred: true,
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  prepare: ({ id }, context) =>
    onJobs(id, context, (jobs) => {
      jobs.delete(id);
      return `Deleted ${id}.`;
    }),
});

export const CRON_TOOLS = [cronCreate, cronList, cronDelete];
