// The floor of the race: a conversation and a shell, with no prompt, log, permissions or handling of errors.
// It is CommonJS, which Node starts sooner.
const { spawnSync } = require('node:child_process');
const { request } = require('node:http');

const [url, prompt] = process.argv.slice(2);
const conversation = {
  model: 'any',
  max_tokens: 1024,
  stream: true,
  tools: [{ name: 'Bash', input_schema: { type: 'object' } }],
  messages: [{ role: 'user', content: prompt }],
};

async function ask() {
  const response = await new Promise((resolve) =>
    request(`${url}/v1/messages`, { method: 'POST' }, resolve).end(JSON.stringify(conversation)),
  );
  let [block, written, unfinished] = [undefined, '', ''];
  for await (const chunk of response.setEncoding('utf8')) {
    const events = (unfinished + chunk).split('\n\n');
    unfinished = events.pop();
    for (const event of events) {
      const { content_block: opened, delta } = JSON.parse(event.slice(event.indexOf('{')));
      block ??= opened;
      written += delta?.text ?? delta?.partial_json ?? '';
    }
  }
  return block.type === 'text' ? { ...block, text: written } : { ...block, input: JSON.parse(written) };
}

async function main() {
  let block = await ask();
  for (; block.type === 'tool_use'; block = await ask()) {
    const { stdout } = spawnSync('bash', ['-c', block.input.command], { stdio: ['ignore', 'pipe', 'ignore'] });
    conversation.messages.push(
      { role: 'assistant', content: [block] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: block.id, content: String(stdout) }] },
    );
  }
  console.log(block.text);
}

main();
