import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandAgent, installationOf } from './command.mjs';

/** pi with its default prompt and tools, over Chat Completions. */
export function piAgent(options) {
  const { program, model, expose } = options;
  if (!program || !existsSync(program)) throw new Error("--agent pi needs --program, the path of pi's program.");
  if (!model) throw new Error('--agent pi needs --model.');
  // pi needs a newer Node than we do, so one that is installed beside it is preferred.
  const node = [join(dirname(program), 'node'), process.execPath].find(existsSync);
  const script = realpathSync(program);
  const provider = { baseUrl: '{url}', api: 'openai-completions', apiKey: '{key}', models: [{ id: model }] };
  return commandAgent(
    {
      words: [node, script, '--offline', '--provider', 'eval', '--model', model, '-p', '{prompt}'],
      homeFiles: { '.pi/agent/models.json': JSON.stringify({ providers: { eval: provider } }) },
    },
    { ...options, expose: [...expose, installationOf(script)] },
  );
}
