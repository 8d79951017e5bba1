import type { Toolbox } from '../core/call.ts';
import type { Ending } from '../core/events.ts';
import { type Gate, USER_TYPED } from '../core/gate.ts';
import { textOf } from '../core/messages.ts';
import { bash, usersBash } from '../tools/bash.ts';
import { TAKEOVER } from '../tools/shell/takeover.ts';
import type { Agent } from './agent.ts';
import { callAside } from './aside.ts';
import { needsTerminal } from './needs-terminal.ts';

const LONGEST_TIMEOUT_MS = 600_000;

/** The gate stands between the model and the machine, not between the user and their own shell. */
const OPEN_GATE: Gate = { decide: async () => ({ allowed: true, reason: USER_TYPED }), hiddenUnder: () => () => false };

/** Runs a command in the agent's shell, and leaves the model a note of it. A further `!` before it asks for a terminal. */
export async function runUserCommand(agent: Agent, typed: string): Promise<Ending> {
  const isAtHand = agent.context.service(TAKEOVER)?.isAtHand() ?? false;
  const command = isAtHand ? typed.replace(/^!(?=\S)/, '') : typed;
  const tty = (isAtHand && (command !== typed || needsTerminal(command))) || undefined;
  const toolbox: Toolbox = {
    ...agent.toolbox,
    async accept(name, given) {
      const { tool, input } = await agent.toolbox.accept(name, given);
      return { tool: tool === bash ? usersBash : tool, input };
    },
  };
  agent.scratch.make();
  const { message } = await callAside(
    agent,
    'Bash',
    { command, timeout: LONGEST_TIMEOUT_MS, tty },
    { gate: OPEN_GATE, isTyped: true, toolbox },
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
