import type { Action, Context } from '../../../plugin/index.ts';
import { type Infer, oneLine } from '../../../util/index.ts';
import { crewOf } from './crew.ts';
import type { AGENT_INPUT } from './input.ts';
import { profilesOf } from './profiles.ts';

/** The model picks among the user's models, and can name no other. */
const MODELS = ['small', 'inherit', 'haiku', 'sonnet', 'opus'];

export async function prepareAgent(input: Infer<typeof AGENT_INPUT>, context: Context): Promise<Action> {
  const { prompt, target, change, acceptance, resume } = input;
  const crew = crewOf(context);
  const earlier = resume ? crew.resumable(resume) : undefined;
  const profile = await profilesOf(context).named(earlier?.type ?? input.subagent_type);
  if (input.model && !MODELS.includes(input.model)) throw new Error(`model must be one of ${MODELS.join(', ')}.`);
  const description = oneLine(input.description || earlier?.description || prompt, 60);
  const isBackground = input.run_in_background ?? profile.isBackground;
  const parts = { Target: target, Change: change, 'Done when': acceptance };
  const task = [prompt, ...Object.entries(parts).flatMap(([name, text]) => (text ? `${name}: ${text}` : []))];

  return {
    summary: `${profile.name}: ${description}`,
    subject: profile.name,
    effects: [{ kind: 'delegate' }],
    run({ onOutput, callId }) {
      // Another call may have resumed it since this one was prepared.
      const id = resume ? crew.resumable(resume).id : crew.nextId;
      const ended = crew.start(
        {
          id,
          type: profile.name,
          description,
          inWorktree: earlier?.inWorktree ?? (input.isolation === 'worktree' || profile.inWorktree),
          model: input.model ?? earlier?.model,
        },
        {
          prompt: task.join('\n\n'),
          callId,
          isBackground,
          isResumed: earlier !== undefined,
          onProgress: isBackground ? undefined : (line) => onOutput(`${line}\n`),
        },
      );
      if (!isBackground) return ended;
      return {
        content: `Started as ${id}. Its report will come by itself, so do not poll for it.`,
        view: { kind: 'text', text: `In the background, as ${id}. /tasks shows it.`, tones: ['muted'] },
      };
    },
  };
}
