// Stands in for cc-connect, after its guide and its `claudecode` agent. The chat is two files in the home folder:
// each line of `said` is a message from the user, and what the bot answers goes to `heard`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const { HOME } = process.env;
const tell = (text) => appendFileSync(`${HOME}/heard`, `${text}\n`);

const config = {};
let table = '';
for (const line of readFileSync(process.argv[process.argv.indexOf('--config') + 1], 'utf8').split('\n')) {
  const [, key, value] = /^(\w+) = (".*")$/.exec(line) ?? [];
  if (key) config[table + key] = JSON.parse(value);
  else if (line.startsWith('[')) table = `${line.replace(/[[\]]/g, '')}.`;
  else if (line && !line.startsWith('#')) {
    console.error(`Error loading config: ${line}`);
    process.exit(1);
  }
}
writeFileSync(`${HOME}/config.json`, JSON.stringify(config), { mode: 0o600 });
writeFileSync(`${HOME}/up`, '');

let agent;
let sessionId;
let request;
const send = (message) => agent.stdin.write(`${JSON.stringify(message)}\n`);

function startAgent() {
  const prompt = `${config.data_dir}/system.md`;
  mkdirSync(config.data_dir, { recursive: true });
  writeFileSync(prompt, 'You are in a chat.');
  const [command, ...own] = config['projects.agent.options.cmd'].split(/\s+/);
  const flags = `--output-format stream-json --input-format stream-json --permission-prompt-tool stdio --replay-user-messages --verbose`;
  const args = [...own, ...flags.split(' '), ...(sessionId ? ['--resume', sessionId] : [])];
  agent = spawn(command, [...args, '--append-system-prompt-file', prompt], {
    cwd: config['projects.agent.options.work_dir'],
  });
  agent.stderr.on('data', (text) => tell(`error: ${text}`));
  createInterface({ input: agent.stdout }).on('line', (line) => {
    const event = JSON.parse(line);
    if (event.type === 'system') sessionId = event.session_id;
    else if (event.type === 'result') tell(`result: ${event.result}`);
    else if (event.type === 'control_request' && event.request.subtype === 'can_use_tool') {
      request = event;
      tell(`allow ${event.request.tool_name}?`);
    }
  });
}

async function onMessage(text) {
  if (text === 'allow' || text === 'deny') {
    const response = {
      behavior: text,
      ...(text === 'allow' ? { updatedInput: request.request.input } : { message: 'No.' }),
    };
    send({ type: 'control_response', response: { subtype: 'success', request_id: request.request_id, response } });
  } else if (text === '/stop') {
    agent.stdin.end();
    tell(`exit: ${(await once(agent, 'close'))[0]}`);
    agent = undefined;
  } else {
    if (!agent) startAgent();
    send({ type: 'user', message: { role: 'user', content: text } });
  }
}

for (let taken = 0; existsSync(`${HOME}/up`); await sleep(10)) {
  const lines = existsSync(`${HOME}/said`) ? readFileSync(`${HOME}/said`, 'utf8').split('\n').slice(0, -1) : [];
  while (taken < lines.length) await onMessage(lines[taken++]);
}
process.exit();
