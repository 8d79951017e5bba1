import { expect, test } from 'vitest';
import { container, farProject } from '../../support/hosts.ts';
import { BYPASS, call, endpoint, project, until } from '../../support/project.ts';
import { KEYS, readyTerminal } from '../../support/terminal.ts';
import { accessibilityFaults, serve, serveIn, sharedBrowser } from './support.ts';

const open = sharedBrowser();
const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true, colorScheme: 'dark' };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const TODOS = [
  { content: 'Find it', status: 'completed', phase: 'Look' },
  { content: 'Mend it', status: 'in_progress', phase: 'Repair' },
];
const hanging = (text) => ({ text, pieceLength: 1000, breakAfter: 3, by: 'hang' });
const idle = (page) => page.locator('[data-status=idle]').waitFor();
const card = (page, name) => page.getByRole('region', { name });

test('a repair is approved by keyboard, and rewound', async (context) => {
  const p = await serve({
    files: { 'add.mjs': 'export const add = (a, b) => a - b;\n' },
    script: [
      [call('Read', { file_path: 'add.mjs' }), call('TodoWrite', { todos: TODOS })],
      call('Edit', { file_path: 'add.mjs', old_string: 'a - b', new_string: 'a + b' }),
      call('Bash', { command: 'rm add.mjs' }),
      'It is **fixed**.\n\n```js\nconst sum = add(1, 2);\n```',
    ],
  });
  const page = await open(p.url, context);
  await page.say('Fix the sum');
  await page.question('Allow Edit?');
  expect(await page.locator('.question .diff-row.added').innerText()).toContain('a + b');
  expect(await card(page, 'Todos').innerText()).toMatch(/look.*Find it.*repair.*Mend it/is);
  expect(await accessibilityFaults(page)).toEqual([]);
  for (const key of ['Enter', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);

  await page.question('Allow Bash?');
  await page.getByLabel('Why not').fill('keep it');
  await page.keyboard.press('Enter');
  await page.locator('.reply-block .hljs-keyword').waitFor();
  expect(await page.locator('.reply-block strong').first().innerText()).toBe('fixed');
  expect(p.read('add.mjs')).toContain('a + b');
  expect(p.model.requests[3].result).toContain('keep it');
  await expect.poll(() => card(page, 'Session').last().innerText()).toMatch(/Cost\s+\$0\.0/);

  await idle(page);
  await page.button('Rewind').click();
  await page.question('Go back to before');
  await page.keyboard.press('Enter');
  await page.getByRole('option', { name: 'Files and conversation' }).click();
  await page.sees('Took back 1 turn');
  expect(p.read('add.mjs')).toContain('a - b');
  expect(await page.locator('.reply-block').count()).toBe(0);
  await page.say('/redo');
  await page.sees('const sum');
});

test('a reload in mid-stream loses nothing and repeats nothing', async (context) => {
  const command = 'echo $((6 * 7)); until [ -e go ]; do sleep 0.05; done';
  const p = await serve({ script: [call('Bash', { command }), hanging('Half of a reply')] }, ['--no-open', BYPASS]);
  const page = await open(p.url, context);
  await page.say('Count');
  await page.sees(/^42$/);
  await page.reload();
  await page.sees(/^42$/);
  p.write('go', '');
  await page.sees('Half of a reply');
  await page.message.fill('not sent yet');
  const before = await page.locator('.block').allTextContents();
  await page.reload();
  await page.sees('Half of a reply');
  expect(await page.locator('.block').allTextContents()).toEqual(before);
  expect(await page.message.inputValue()).toBe('not sent yet');

  await page.message.press('Enter');
  await page.getByRole('list', { name: 'Waiting to be sent' }).waitFor();
  await page.button('Stop').click();
  await expect.poll(() => page.message.inputValue()).toBe('not sent yet');
});

test('keys meant for the message box approve no plan, and the plan is still there in a reopened session', async (context) => {
  const script = [call('ExitPlanMode', { plan: 'Paint the **shed**' }), 'It is **painted**.'];
  const p = await serve({ script }, ['--no-open', '--permission-mode', 'plan']);
  const page = await open(p.url, context);
  await page.say('Plan it');
  await page.question('Carry out this plan?');
  await page.keyboard.type('\nyes\n');
  expect(await page.conversation.getByText('Paint the shed').count()).toBe(1);
  await page.getByRole('option', { name: 'ask before each edit' }).click();
  await expect.poll(() => page.getByRole('status').textContent()).toBe('It is painted.');
  expect(await page.getByLabel('Permission mode').inputValue()).toBe('default');

  p.server.child.kill();
  await p.server.ended;
  await page.goto((await serveIn(p, ['--no-open', '-c'])).url);
  await page.sees('Paint the shed');
});

test('when the server stops in mid-turn, the page comes to rest and gives back what was waiting', async (context) => {
  const p = await serve({ script: [call('Bash', { command: 'echo $((6 * 7)); sleep 60' })] }, ['--no-open', BYPASS]);
  const page = await open(p.url, context);
  await page.say('Count');
  await page.sees(/^42$/);
  await page.say('and then\nrest');
  await page.getByRole('list', { name: 'Waiting to be sent' }).waitFor();
  p.server.child.kill();
  await page.getByRole('alert').getByText('The server has stopped').waitFor();
  expect(await page.message.inputValue()).toBe('and then\nrest');
  expect(await page.locator('.app').innerText()).not.toMatch(/working|running|waiting/i);
});

test('what was typed outlives a look at another session and a reload, and comes back once', async (context) => {
  const p = await serve({ script: [hanging('Thinking'), hanging('Still thinking')] });
  const page = await open(p.url, context);
  const waiting = page.getByRole('list', { name: 'Waiting to be sent' });
  const typed = () => page.message.inputValue();
  await page.say('Start');
  await page.sees('Thinking');
  await page.say('and then\nrest');
  await waiting.waitFor();
  const buffer = Buffer.from(PIXEL, 'base64');
  await page.locator('input[type=file]').setInputFiles({ name: 'dot.png', mimeType: 'image/png', buffer });
  await page.button('Remove dot.png').waitFor();
  await page.button('New session').click();
  await page.sees('What shall we do');
  expect(await page.button('Remove dot.png').count()).toBe(0);
  await page.goBack();
  await page.button('Stop').click();
  await expect.poll(typed).toBe('and then\nrest');
  await page.button('Remove dot.png').click();

  await page.say('Go on');
  await page.sees('Still thinking');
  await page.say('one more thing');
  await waiting.waitFor();
  await page.reload();
  await page.button('Stop').click();
  await expect.poll(typed).toBe('one more thing');
  await page.reload();
  await idle(page);
  expect(await typed()).toBe('one more thing');
  expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('Go on');
});

test('an edited plan outlives a reload, and a first message is found again under New session', async (context) => {
  const script = [call('ExitPlanMode', { plan: 'Paint the shed' })];
  const p = await serve({ script }, ['--no-open', '--permission-mode', 'plan']);
  const page = await open(p.url, context);
  const plan = page.getByRole('textbox', { name: 'The plan' });
  await page.say('Plan it');
  await page.getByRole('option', { name: 'Edit the plan first' }).click();
  await plan.fill('Paint the fence');
  await page.reload();
  expect(await plan.inputValue()).toBe('Paint the fence');

  await page.button('New session').click();
  await page.sees('What shall we do');
  await page.message.fill('Half a thought');
  await page.getByRole('link', { name: 'Plan it' }).click();
  expect(await plan.inputValue()).toBe('Paint the fence');
  expect(await page.message.inputValue()).toBe('');
  await page.button('New session').click();
  await expect.poll(() => page.message.inputValue()).toBe('Half a thought');
});

test('Esc stops the turn and a dropped image is attached, outside the message box too', async (context) => {
  const p = await serve({ script: [hanging('Thinking')] });
  const page = await open(p.url, context);
  await page.say('Start');
  await page.sees('Thinking');
  const dataTransfer = await page.evaluateHandle(`{
    const dragged = new DataTransfer();
    dragged.items.add(new File([Uint8Array.from(atob('${PIXEL}'), (c) => c.charCodeAt(0))], 'dot.png', { type: 'image/png' }));
    dragged;
  }`);
  await page.conversation.dispatchEvent('drop', { dataTransfer });
  await page.button('Remove dot.png').waitFor();

  await page.getByLabel('Search sessions').press('Escape');
  await page.say('/cost');
  await page.getByRole('alert').getByText('Images go with a message').waitFor();
  expect(await page.button('Stop').count()).toBe(1);
  await page.conversation.press('Escape');
  await idle(page);
});

test('the header and the title name a far host', async (context) => {
  const p = await farProject(await container(context));
  const page = await open((await serveIn(p.here, ['--no-open', '--host', p.address], p.env)).url, context);
  await page.locator('header').getByText('@box').waitFor();
  await expect.poll(() => page.title()).toBe('@box · New session');
});

test('more tabs than a browser has connections stay in step, and the first answer closes them all', async (context) => {
  const p = await serve({ script: [call('Write', { file_path: 'a.txt', content: 'a' }), 'Written.'] });
  const first = await open(p.url, context);
  const tabs = [first];
  while (tabs.length < 7) tabs.push(await open(p.url, context, { beside: first }));
  const last = tabs.at(-1);
  const all = (wait) => Promise.all(tabs.map(wait));
  await last.say('Write it');
  await all((tab) => tab.question('Allow Write?'));
  await last.button('Allow').click();
  await all((tab) => tab.sees('Written.'));
  await all((tab) => tab.getByRole('dialog').waitFor({ state: 'hidden' }));
  expect(await all((tab) => tab.locator('.reply-block').allTextContents())).toEqual(tabs.map(() => ['Written.']));

  await first.say('/clear');
  await all((tab) => tab.sees('What shall we do'));
  expect(new Set(tabs.map((tab) => tab.url())).size).toBe(1);
});

test('markup from a model, a tool or a file name stays text, and no image is fetched', async (context) => {
  const elsewhere = await endpoint([], { routes: {} });
  const markup = `<img src="${elsewhere.url}/a" onerror="document.title='run'"><script>document.title='run'</script>`;
  const reply = `${markup}\n\n![chart](${elsewhere.url}/b) [link](javascript:alert(1)) <b>inline</b>\n\n\`\`\`html\n${markup}\n\`\`\``;
  const script = [
    call('Write', { file_path: '<img src=x>.txt', content: markup }),
    call('Bash', { command: 'cat ./*.txt' }),
    reply,
  ];
  const p = await serve({ script }, ['--no-open', BYPASS]);
  const page = await open(p.url, context);
  await page.say(markup);
  await page.sees('Took');
  await page.locator('.hljs-name').first().waitFor();

  expect(await page.conversation.locator('img, script, .prose b').count()).toBe(0);
  expect(await page.conversation.locator('a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    `${elsewhere.url}/b`,
  ]);
  // The prompt, the diff, the output, the reply and its code.
  expect((await page.conversation.textContent()).split(markup).length - 1).toBe(5);
  expect(elsewhere.lookups).toEqual([]);
});

test('a page without the token, or of another origin, gets nothing', async (context) => {
  const p = await serve();
  const page = await open(new URL(p.url).origin, context);
  expect(await page.locator('body').innerText()).toContain('The token is missing');

  const elsewhere = await endpoint([], { routes: { '/': () => ({}) } });
  await page.goto(elsewhere.url);
  const cdp = await page.context().newCDPSession(page);
  const statuses = [];
  cdp.on('Network.responseReceivedExtraInfo', ({ statusCode }) => statuses.push(statusCode));
  await cdp.send('Network.enable');
  await page.evaluate((url) => fetch(url, { method: 'POST' }).catch(() => {}), `${p.url}api/v1/sessions`);
  await expect.poll(() => statuses).toContain(403);
});

test('on a phone: search, an earlier session, an image, the mode and the model', async (context) => {
  const p = await project({ script: ['It is in the pantry.', 'Blue.', 'One pixel.'] });
  for (const prompt of ['Where is the jam?', 'What colour?']) await p.run(['-p', prompt]);
  const page = await open((await serveIn(p)).url, context, PHONE);
  await page.button('Sessions').tap();
  await page.getByRole('link', { name: 'What colour?' }).waitFor();
  await page.getByRole('searchbox').fill('pantry');
  await page.getByRole('link', { name: 'What colour?' }).waitFor({ state: 'hidden' });
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'Where is the jam?' }).tap();
  await page.sees('It is in the pantry.');
  await page.goBack();
  await page.sees('What shall we do');
  await page.message.fill('/resume Where is the jam?');
  await page.button('Send').tap();
  await page.sees('It is in the pantry.');

  await page.getByLabel('Permission mode').selectOption('Plan');
  await page.getByRole('button', { name: 'Model:' }).tap();
  await page.question('Choose a model');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('option', { name: 'claude-haiku-4-5' }).first().tap();
  const buffer = Buffer.from(PIXEL, 'base64');
  await page.locator('[type=file]').setInputFiles({ name: 'dot.png', mimeType: 'image/png', buffer });
  await page.button('Send').tap();
  await page.sees('One pixel.');

  const { raw, body } = p.model.requests.at(-1);
  expect([body.model, raw.includes(PIXEL), /plan mode/i.test(raw)]).toEqual(['claude-haiku-4-5', true, true]);
  expect(await page.getByAltText('Attached').evaluate((image) => image.naturalWidth)).toBe(1);
  expect(await page.conversation.evaluate((box) => box.scrollWidth <= box.clientWidth)).toBe(true);
  await page.button('Rewind').tap();
  await page.getByRole('option', { name: '[image]' }).waitFor();
});

test('on a phone, names and paths in a reply stay whole, and /help fits', async (context) => {
  const names = 'pkg/__init__.py, src/*.ts or lib/*.js, a/**/*.md or b/**/*.txt';
  const p = await serve({ script: [`See [the dock](src/dock.ts:12), **.claude/** and ${names}.`] });
  const page = await open(p.url, context, PHONE);
  const send = async (text) => {
    await page.message.fill(text);
    await page.button('Send').click();
  };
  await send('Where?');
  await page.sees('Took');
  expect(await page.locator('.prose').innerText()).toBe(`See the dock (src/dock.ts:12), .claude/ and ${names}.`);
  await send('/help');
  const { x, width } = await page.getByRole('cell', { name: 'List the commands' }).boundingBox();
  expect(x + width).toBeLessThanOrEqual(PHONE.viewport.width);
});

test('a goal is set, paused and dropped, and its subagent stopped', async (context) => {
  const agent = call('Agent', { description: 'Look around', prompt: 'Look' });
  const p = await serve({ script: [agent, hanging('Looking'), hanging('Going on alone')] });
  const page = await open(p.url, context, { viewport: { width: 1300, height: 900 } });
  await page.message.pressSequentially('/goa');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press('Tab');
  expect(await page.message.inputValue()).toBe('/goal ');
  await page.message.clear();

  await page.button('Set a goal').click();
  await page.question('What should be true');
  await page.keyboard.type('All is tidy\n');
  await page.question('Which command');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('option').first().click();
  await card(page, 'Subagents').getByText('Look around').waitFor();
  await until(() => p.model.requests.length === 2);
  expect(await page.getByRole('list', { name: 'Badges' }).innerText()).toContain('goal');
  await expect.poll(() => card(page, 'Goal').innerText()).toMatch(/Tokens\s+[1-9]/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await card(page, 'Subagents').getByRole('button', { name: 'Stop' }).click();
  await page.sees('Going on alone');

  await page.button('Pause').click();
  await card(page, 'Goal').getByText('paused', { exact: true }).waitFor();
  await page.button('Drop').click();
  await card(page, 'Goal').waitFor({ state: 'hidden' });
  expect(await page.evaluate('document.activeElement.id')).toBe('message');
});

test('/web shares the terminal session, and either side may answer', async (context) => {
  const write = (name) => call('Write', { file_path: name, content: name });
  const p = await project({
    script: ['Said before.', write('a.txt'), write('b.txt'), 'Both are written.', 'Shared again.'],
  });
  const t = await readyTerminal(p, ['Hello']);
  await t.sees('Said before.');
  t.say('/web --no-open');
  await t.sees('http://');
  const [url] = /http:\S+/.exec(t.screen());
  const page = await open(url, context);
  await page.sees('Said before.');

  await page.say('Write two files');
  await t.sees(/Write two files.*Allow Write\?/s);
  await page.button('Allow').click();
  await t.sees(/Allow Write\?.*b\.txt/s);
  await page.getByRole('dialog').getByText('b.txt').first().waitFor();
  // The terminal ignores keys that come just as a question does.
  await expect.poll(() => t.type(KEYS.enter) ?? p.exists('b.txt'), { timeout: 20_000, interval: 500 }).toBe(true);
  await Promise.all([page.sees('Both are written.'), t.sees('Both are written.')]);
  expect([p.read('a.txt'), await page.getByRole('dialog').count()]).toEqual(['a.txt', 0]);

  t.say('/clear');
  await page.sees('What shall we do');
  await page.getByRole('link', { name: 'Hello' }).click();
  await page.sees('Both are written.');
  t.say('/resume Hello');
  await t.sees('Both are written.');
  t.say('Once more');
  await page.sees('Shared again.');
  t.say('/web off');
  await page.getByRole('alert').getByText('The server has stopped').waitFor();
});

test('a message that cannot fit the window stays in the box, and is not uploaded', async (context) => {
  const models = { 'claude-sonnet-5-5': { contextWindow: 2000 } };
  const p = await serve({ files: { '~/.harness-code/config.json': { models } } });
  const page = await open(p.url, context);
  const posted = [];
  page.on('request', (request) => request.url().endsWith('/messages') && posted.push(request));
  await idle(page);
  await page.say('word '.repeat(4000));
  await page.getByText('Your message is too long').waitFor();
  expect([(await page.message.inputValue()).length, posted]).toEqual([20_000, []]);
});
