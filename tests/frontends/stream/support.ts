import { query } from '@anthropic-ai/claude-agent-sdk';
import { onTestFinished } from 'vitest';
import { jsonLines, MAIN, until } from '../../support/project.ts';

/** Anthropic's Agent SDK, with harness in the place of Claude Code. */
export function agent(p, prompt, options = {}) {
  const env = { ...p.cleanEnv, ...p.modelEnv };
  const running = query({ prompt, options: { pathToClaudeCodeExecutable: MAIN, cwd: p.cwd, env, ...options } });
  onTestFinished(() => running.close());
  return running;
}

export async function messagesOf(running) {
  const messages = [];
  for await (const message of running) messages.push(message);
  return messages;
}

export const user = (content, more = {}) => ({
  type: 'user',
  message: { role: 'user', content },
  parent_tool_use_id: null,
  ...more,
});

/** A session of the SDK that stays open. `say` gives the messages up to the prompt's result. */
export function chat(p, options) {
  const { readable, writable } = new TransformStream();
  const prompts = writable.getWriter();
  const running = agent(p, readable, options);
  async function say(content) {
    void prompts.write(user(content));
    const messages = [];
    while (messages.at(-1)?.type !== 'result') {
      const { value, done } = await running.next();
      if (done) throw new Error('The session ended with no result.');
      messages.push(value);
    }
    return messages;
  }
  return { running, say };
}

/** The protocol with no SDK between. */
export function raw(p, args = []) {
  const { child, output, ended } = p.start(['--input-format', 'stream-json', ...args], { stdin: 'open' });
  const messages = () => jsonLines(output.stdout.slice(0, output.stdout.lastIndexOf('\n') + 1));
  return {
    child,
    ended,
    messages,
    send: (...lines) => child.stdin.write(lines.map((line) => `${JSON.stringify(line)}\n`).join('')),
    async first(test) {
      await until(() => messages().some(test));
      return messages().find(test);
    },
  };
}

export const request = (id, fields) => ({ type: 'control_request', request_id: id, request: fields });
export const isResult = ({ type }) => type === 'result';
