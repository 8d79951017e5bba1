import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { confined } from '../confine.mjs';
import { findProgram } from '../process.mjs';
import { countErrors, looksLikeError } from '../tool-errors.mjs';
import { conversationOf } from '../wire.mjs';
import { writeFiles } from '../workspace.mjs';

/** Splits at spaces outside quotes. Nothing is expanded. */
export function wordsOf(line) {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Any agent that takes a prompt and prints its answer. `words`, `homeFiles` and `env` may hold placeholders. */
export function commandAgent({ words: [name, ...args], homeFiles = {}, env = {} }, { model, maxOutputTokens, expose }) {
  const program = name.includes('/') ? resolve(name) : findProgram(name);
  if (!program || !existsSync(program)) throw new Error(`${name} was not found. Give the program's full path.`);
  const readable = [installationOf(program), installationOf(realpathSync(program)), ...expose];
  return {
    launch({ prompt, home, project, url, key }) {
      const values = { prompt, url, key, model, maxOutputTokens };
      const fill = (text) => text.replace(/\{(prompt|url|key|model|maxOutputTokens)\}/g, (_, id) => values[id] ?? '');
      const fillAll = (texts) => Object.fromEntries(Object.entries(texts).map(([id, text]) => [id, fill(text)]));
      writeFiles(home, fillAll(homeFiles));
      const reach = { cwd: project, readable, writable: [project, home], network: true };
      return { command: confined([program, ...args.map(fill)], reach), env: fillAll(env) };
    },
    observe({ exchanges }) {
      const conversation = conversationOf(exchanges);
      const results = conversation.flatMap(({ role, text }) => (role === 'tool' ? text : []));
      return {
        conversation,
        toolErrors: conversation.length > 0 ? countErrors(results.filter(looksLikeError)) : undefined,
      };
    },
  };
}

/** An npm package needs its neighbours. Any other program is shown alone. */
export function installationOf(program) {
  return dirname(program).match(/^.*?\/node_modules(?=\/|$)/)?.[0] ?? program;
}
