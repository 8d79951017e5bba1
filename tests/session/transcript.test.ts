// What a person sees of a session agrees with what has happened to it, whichever way they look.
import { expect, test } from 'vitest';
import { homeOf, serve, serveIn } from '../frontends/web/support.ts';
import { BYPASS, call, jsonLines, project, until } from '../support/project.ts';

const todos = (content) => call('TodoWrite', { todos: [{ content, status: 'pending' }] });
const shownBy = async (p, command) => (await p.run(['-c', '-p', command])).stdout;

/** A client of the browser's server. `say` sends a message, and waits until all that it set off is over. */
async function attend(url, id) {
  const home = await homeOf(url, id);
  const client = await home.follow();
  const say = async (text, isOver) => {
    await home.post('messages', { text });
    await until(() => isOver(client) && client.state.status === 'idle');
  };
  return Object.assign(client, home, { say });
}
const turns =
  (count) =>
  ({ log }) =>
    log.filter(({ type }) => type === 'turn_end').length >= count;

test('resuming at an earlier message drops the todos of the later turns', async () => {
  const p = await project({ script: [todos('early'), 'One.', todos('late'), 'Two.', 'Three.'] });
  const { stdout } = await p.run(['-p', 'one', '--output-format', 'stream-json', '--verbose']);
  await p.run(['-c', '-p', 'two']);
  const { uuid } = jsonLines(stdout).findLast(({ type }) => type === 'assistant');
  await p.run(['-c', '-p', 'three', '--resume-session-at', uuid]);
  expect(await shownBy(p, '/todos')).toMatch(/^(?!.*late).*early/s);
});

test('a met goal goes and comes back with its turn, can be dropped, and its outcome is exported', async () => {
  const p = await project({ script: ['Done.'] });
  await p.run(['-p', '/goal finish --verify "true"', BYPASS]);
  const statuses = [];
  for (const command of ['/undo', '/redo', '/goal off']) {
    await shownBy(p, command);
    statuses.push(/There is no goal|met/.exec(await shownBy(p, '/goal'))?.[0]);
  }
  expect(statuses).toEqual(['There is no goal', 'met', 'There is no goal']);
  await shownBy(p, '/export out.md');
  expect(p.read('out.md')).toContain('The goal is met');
});

test("the export has errors and a rewind of files, and the trace counts only the model's turns", async () => {
  const script = [
    call('Write', { file_path: 'a', content: 'a' }),
    'Made.',
    'Met.',
    { status: 400, body: { error: { message: 'No way' } } },
  ];
  const { url, ...p } = await serve({ script }, ['--no-open', '--permission-mode', 'acceptEdits']);
  const client = await attend(url);
  await client.say('make', turns(1));
  await client.post('messages', { text: '/rewind' });
  for (const answer of ['1', 'files']) {
    await until(() => client.state.questions[0]?.choices.some(({ value }) => value === answer));
    await client.post(`questions/${client.state.questions[0].id}`, { answer });
  }
  await client.say('!ls', ({ log }) => log.at(-1).type === 'user');
  await client.say('/goal finish --verify "true"', turns(3));
  await client.say('fail', turns(4));
  await client.say('/export out.md', () => p.exists('out.md'));
  expect(p.read('out.md')).toMatch(/Took back the files of 1 turn.*No way/s);
  expect(p.read((await p.run(['trace'])).stdout.trim())).toContain('["Turns","3","1 not done"]');
});

test('the context meter falls when turns are taken back, and a model that was chosen outlasts a restart', async () => {
  const flags = ['--no-open', '--model', 'claude-sonnet-5-5'];
  const { url, server, ...p } = await serve({ script: ['One.', 'word '.repeat(20_000)] }, flags);
  const client = await attend(url);
  await client.say('one', turns(1));
  await client.say('two', turns(2));
  const full = client.state.context.tokens;
  await client.say('/undo', ({ state }) => state.context.tokens < full / 2);
  await client.say('/model claude-opus-5-5', ({ state }) => state.model === 'claude-opus-5-5');
  server.child.kill();
  await server.ended;
  const again = await attend((await serveIn(p, flags)).url, client.id);
  expect(again.state.model).toBe('claude-opus-5-5');
});

test("after a crash, calls and subagents show as cut off, and a goal's meters go on from where they were", async () => {
  const agent = (prompt) => call('Agent', { description: prompt, prompt });
  const script = [agent('first'), 'Report.', agent('second'), call('Bash', { command: 'touch begun; sleep 5' })];
  const { url, server, ...p } = await serve({ script }, ['--no-open', BYPASS]);
  const before = await attend(url);
  await before.post('messages', { text: '/goal finish' });
  await until(() => p.exists('begun'));
  server.child.kill('SIGKILL');
  await server.ended;

  const { log, state } = await attend((await serveIn(p)).url, before.id);
  await until(() => state.cards.agents && state.cards.goal);
  expect(log.filter(({ type }) => type === 'result').map(({ outcome }) => outcome)).toEqual(['ok', 'interrupted']);
  expect(state.cards.agents.items).toMatchObject([{ detail: expect.stringContaining('cut off') }, { status: 'done' }]);
  expect(state.cards.goal.meters.find(({ label }) => label === 'Tokens').share).toBeGreaterThan(0);
});

test('a plan that is turned down counts as refused, and the edited one is kept', async () => {
  const script = [call('ExitPlanMode', { plan: 'Draft' }), 'Very well.'];
  const client = await attend((await serve({ script }, ['--no-open', '--permission-mode', 'plan'])).url);
  await client.post('messages', { text: 'plan' });
  let answered = '';
  for (const answer of ['edit', 'Mine', 'no', 'Not yet']) {
    await until(() => client.state.questions[0] && client.state.questions[0].id !== answered);
    answered = client.state.questions[0].id;
    await client.post(`questions/${answered}`, { answer });
  }
  await until(() => turns(1)(client));
  expect(client.log.filter(({ type }) => type === 'show' || type === 'result')).toMatchObject([
    { view: { text: 'Mine' } },
    { outcome: 'refused' },
  ]);
});
