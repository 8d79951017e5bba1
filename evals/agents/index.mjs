import { commandAgent, wordsOf } from './command.mjs';
import { harnessAgent } from './harness.mjs';
import { piAgent } from './pi.mjs';

/** An agent has `launch`, which readies its home and gives `{ command, env }`, and `observe`, which says what it did. */
export function agentFor(options) {
  const { agent, baseUrl, homeFiles, env } = options;
  if (agent === 'harness') return harnessAgent(options);
  if (!baseUrl) throw new Error('Another agent needs --base-url, since it is measured on its way there.');
  if (agent === 'pi') return piAgent(options);
  if (!agent.includes('{prompt}')) throw new Error('--agent must be harness, pi, or a command with {prompt} in it.');
  return commandAgent({ words: wordsOf(agent), homeFiles, env }, options);
}
