import { totalSpend } from '../../../service/client.ts';
import { draftOf, withoutSecrets } from '../../../service/message.ts';
import type { Standing } from '../../../service/standing.ts';
import { oneLine } from '../../../util/index.ts';
import type { SessionState } from '../protocol.ts';
import { questionsIn } from './questions.ts';
import type { Room } from './room.ts';

export function statusOf({ live, conversation }: Room): SessionState['status'] {
  if (live.questions.open.size > 0) return 'asking';
  return live.outbox.isBusy || conversation.session.isWorkingInBackground ? 'working' : 'idle';
}

export function stateOf(room: Room): SessionState {
  const { outbox, ownCommands } = room.live;
  const { session, standing } = room.conversation;
  const { context, control } = session;
  return {
    title: room.log.title,
    host: context.setup.remote?.name,
    model: context.model.id,
    mode: context.mode,
    status: statusOf(room),
    activity: activityOf(standing),
    spend: totalSpend(control.spend()),
    context: { tokens: session.contextTokens, window: context.model.info?.contextWindow },
    questions: questionsIn(room),
    waiting: [...outbox.steering, ...outbox.followUps].map((message) => ({
      text: oneLine(withoutSecrets(draftOf(message), context), 200),
      ref: room.refs.get(message),
    })),
    returned: room.returned,
    badges: Object.fromEntries(standing.badges),
    panels: Object.fromEntries([...standing.panels].filter(([id]) => !standing.cards.has(id))),
    cards: Object.fromEntries(standing.cards),
    commands: context.catalogue
      .commands()
      .filter((command) => !ownCommands.includes(command))
      .map(({ name, description, argumentHint }) => ({ name, description: oneLine(description, 200), argumentHint })),
  };
}

function activityOf({ retry, progress, doing }: Standing): string {
  return retry ? `${retry.error} Trying again (${retry.attempt} of ${retry.attempts})` : (progress ?? doing ?? '');
}
