import { type Context, type Hooks, textOf } from '../../../plugin/index.ts';
import { oneLine } from '../../../util/index.ts';
import type { Answer } from './answer.ts';
import { brokenGuardIn } from './broken-guard.ts';
import { agentTypeOf, dispatcherOf } from './dispatch.ts';
import { Halt } from './halt.ts';
import { toolHandlers } from './tool-handlers.ts';

/** How often in one turn hooks may keep the model from stopping, whatever it does in between. */
const MAX_CONTINUATIONS = 8;
const IDLE_MS = 60_000;

/** Turns what happens in a session into the user's events, and their answers into the loop's. */
export function handlersOf(context: Context): Hooks {
  const hooks = dispatcherOf(context);
  const halt = new Halt(context);
  const isChild = context.depth > 0;
  let continuations = 0;
  let idleTimer: ReturnType<typeof setTimeout> | undefined;

  function tell(answer: Answer): void {
    if (answer.context) context.note('hook', answer.context);
    halt.heed(answer);
  }

  async function start(source: string): Promise<void> {
    const fields = { source, model: context.model.id };
    const needsFile = hooks
      .hooksFor('SessionStart')
      .some((hook) => hook.action.type === 'command' && hook.matches(source));
    const fire = (variables?: Record<string, string>): Promise<Answer> => hooks.fire('SessionStart', fields, variables);
    tell(await (needsFile ? (await import('./env-file.ts')).withEnvFile(context, fire) : fire()));
  }

  const notify = (type: string, message: string): void =>
    void hooks.fire('Notification', { notification_type: type, title: 'harness', message }).catch(() => {});

  return {
    ...toolHandlers(context, halt),

    sessionStart: async ({ source }) =>
      isChild ? tell(await hooks.fire('SubagentStart', { agent_type: agentTypeOf(context) })) : start(source),

    async beforePrompt({ prompt }) {
      clearTimeout(idleTimer);
      const earlier = halt.take();
      if (earlier) return { refuse: `a hook stopped the session: ${earlier}` };
      const broken = await brokenGuardIn(context);
      if (broken) return { refuse: `${broken}.` };
      const answer = await hooks.fire('UserPromptSubmit', { prompt: textOf(prompt) });
      const reason = answer.halt ?? answer.block;
      if (!reason) return tell(answer);
      halt.heed(answer);
      halt.take();
      return { refuse: `a hook blocked it: ${reason}` };
    },

    beforeTurn() {
      continuations = 0;
      halt.heed({});
    },

    approvalAsked: ({ tool, summary }) =>
      notify('permission_prompt', `harness needs your permission to use ${tool}: ${oneLine(summary, 100)}`),

    async beforeStop({ message, stop }) {
      const said = textOf(message.content);
      // After half an answer or none, the model is asked to go on anyway.
      if (stop !== 'end' || !said) return undefined;
      const event = isChild ? 'SubagentStop' : 'Stop';
      const answer = await hooks.fire(event, {
        stop_hook_active: continuations > 0,
        last_assistant_message: said,
        ...(isChild && { agent_type: agentTypeOf(context), agent_transcript_path: context.log.path ?? '' }),
      });
      if (answer.halt) return context.ui.warn(`A ${event} hook ended the turn: ${answer.halt}`);
      tell(answer);
      if (!answer.block) return undefined;
      if (++continuations <= MAX_CONTINUATIONS) {
        context.ui.warn(`A ${event} hook sent the model back: ${oneLine(answer.block)}`);
        return { continueWith: `A hook of the user's does not let you stop yet: ${answer.block}` };
      }
      return context.ui.warn(
        `${event} hooks have sent the model back ${MAX_CONTINUATIONS} times, which is the limit, so the turn ends. The last said: ${oneLine(answer.block)}`,
      );
    },

    afterTurn() {
      halt.take();
      clearTimeout(idleTimer);
      if (isChild || !context.ui.interactive) return;
      idleTimer = setTimeout(() => notify('idle_prompt', 'harness is waiting for your input'), IDLE_MS).unref();
    },

    async beforeCompact({ trigger, focus }) {
      const answer = await hooks.fire('PreCompact', { trigger, custom_instructions: focus });
      if (trigger === 'auto') halt.heed(answer);
      const reason = answer.halt ?? answer.block;
      return reason ? { refuse: `a hook blocked it: ${reason}` } : undefined;
    },

    async afterCompact({ trigger, summary }) {
      tell(await hooks.fire('PostCompact', { trigger, compact_summary: summary }));
      if (!isChild) await start('compact');
    },

    sessionEnd: async ({ reason }) =>
      void (await hooks.fire('SessionEnd', { reason: reason === 'quit' ? 'prompt_input_exit' : reason })),

    // Looking tells of faults.
    reload: () => void hooks.hooksFor('SessionStart'),

    close() {
      clearTimeout(idleTimer);
      return hooks.close();
    },
  };
}
