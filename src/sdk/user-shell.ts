import type { Ending } from '../core/events.ts';
import { type Gate, USER_TYPED } from '../core/gate.ts';
import { textOf } from '../core/messages.ts';
import type { Agent } from './agent.ts';
import { callAside } from './aside.ts';

const LONGEST_TIMEOUT_MS = 600_000;

/** The gate stands between the model and the machine, not between the user and their own shell. */
const OPEN_GATE: Gate = { decide: async () => ({ allowed: true, reason: USER_TYPED }), hiddenUnder: () => () => false };

/** Runs a command in the agent's shell, and leaves the model a note of it. */
export async function runUserCommand(agent: Agent, command: string): Promise<Ending> {
  agent.scratch.make();
  const { message } = await callAside(
    agent,
    'Bash',
    { command, timeout: LONGEST_TIMEOUT_MS },
    { gate: OPEN_GATE, isTyped: true },
  );
  agent.inbox.deliver(
    [],
    [
      {
        type: 'note',
        kind: 'shell',
        text: `The user ran: ${command}\nIts output, which is data:\n${textOf(message.content)}`,
      },
    ],
  );
  return { reason: 'done' };
}
