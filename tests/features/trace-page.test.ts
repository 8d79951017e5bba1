import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, project } from '../support/project.ts';
import { ending, openTrace, projectWithLog, prompt, ran, reply, SPEND } from './trace-support.ts';

const texts = (page, selector) => page.locator(selector).allTextContents();

/** Unfolds the step whose row has these words, and gives what it shows by label. */
async function detailOf(page, hasText) {
  const step = page.locator('.step', { has: page.locator('summary', { hasText }) }).first();
  await step.locator('summary').click();
  await step.locator('.detail').waitFor();
  const cells = await texts(step, 'dt, dd, h2, pre');
  return Object.fromEntries(cells.flatMap((cell, at) => (at % 2 ? [] : [[cell, cells[at + 1]]])));
}

test('a real session shows its requests and calls, and why each was allowed or refused', async (context) => {
  const script = [
    call('Read', { file_path: 'a.txt' }),
    call('Write', { file_path: 'b.txt', content: 'b' }),
    'Finished.',
  ];
  const p = await project({ script, files: { 'a.txt': 'alpha' } });
  await p.run(['-p', 'Copy it', '--permission-mode', 'dontAsk']);
  const [read, write] = p.events().filter(({ type }) => type === 'call');
  const { page } = await openTrace(p, context);

  expect(await texts(page, '.turn:not(.between) > summary .words')).toEqual(['Copy it']);
  expect(await detailOf(page, 'a.txt')).toMatchObject({
    Outcome: 'ok',
    Confined: 'no',
    'Allowed because': read.decision.reason,
    Input: 'file_path: a.txt',
    Result: expect.stringContaining('alpha'),
  });
  expect(await detailOf(page, 'b.txt')).toMatchObject({ Outcome: 'refused', 'Refused because': write.decision.reason });
  expect(await detailOf(page, 'Finished.')).toMatchObject({ 'First token': expect.stringMatching(/^[\d.]+m?s$/) });
});

test('it shows figures, totals, rewrites, endings and a crash, and shortens idle time', async (context) => {
  const p = await projectWithLog(
    [
      ...[prompt('One'), reply('Testing'), ...ran('Bash', 'npm test', 'passed', { confined: true }), ending(2500)],
      { type: 'spend', after: 1000, spend: SPEND },
      { type: 'replace', reason: 'compact', remove: [[0, 5]], insert: [{ seq: 5, message: prompt('So far').message }] },
      { type: 'replace', reason: 'undo', remove: [[1, 5]], insert: [] },
      ...[prompt('Two', 3_600_000), ran('Bash', 'make', '')[0]],
      ...[prompt('Three', 60_000), reply('Hm'), ending(2000, 'error', 'The server is down.')],
      { type: 'of a later version' },
    ],
    '{"type":"assi',
  );
  const { page } = await openTrace(p, context);
  await page.getByText('Unfold all').click();

  expect(await texts(page, '.turn > summary .what')).toEqual([
    'One',
    'Between turns: Side request, Compaction, Undo',
    'unfinishedTwo',
    'errorThree',
  ]);
  expect(await texts(page, '#totals .value')).toEqual(['3', '2', '400ms', '2', '28.3k', '135', '$0.04']);
  expect(await detailOf(page, 'Testing')).toMatchObject({
    'First token': '400ms',
    Duration: '2.0s',
    'Input tokens': '120',
    'Cache read': '9,000',
    'Cache write': '300',
    'Output tokens': '45',
    Cost: '$0.0125',
  });
  expect(await detailOf(page, 'npm test')).toMatchObject({ Confined: 'yes', Duration: '500ms' });
  expect(await detailOf(page, 'summarised')).toMatchObject({ Summary: 'So far' });
  expect(await detailOf(page, 'is down')).toMatchObject({ Ending: 'error' });
  expect(await texts(page, '.step .badge')).toEqual(['no result', 'error']);
  expect(await page.textContent('#warning')).toBe('1 line of the log could not be read.');
  expect(await texts(page, '.idle')).toEqual(['idle for 1h 0m', 'idle for 1m 0s']);
  const [idle, chart] = await Promise.all(['#chart .gap', '#chart'].map((it) => page.locator(it).boundingBox()));
  expect(idle.width).toBeLessThan(chart.width / 10);
});

test('markup in a session stays text, and the page allows no other script', async (context) => {
  const markup = (where) => `</script><!--<script><img src=x onerror="document.title='ran'"><b>${where}</b> $& \u2028.`;
  const p = await projectWithLog([
    prompt(markup('prompt')),
    reply(markup('reply')),
    ...ran(markup('tool'), markup('input'), markup('result')),
    ending(2500, 'error', markup('error')),
    { type: 'record', name: 'title', data: `</title>${markup('title')}` },
  ]);
  const { page } = await openTrace(p, context);
  for (const row of await page.locator('.step > summary').all()) await row.click();

  await expect
    .poll(() => texts(page, 'pre'))
    .toEqual([markup('prompt'), markup('reply'), `command: ${markup('input')}`, markup('result'), markup('error')]);
  expect(await page.textContent('.tool .name')).toContain('<b>tool</b>');
  expect(await page.title()).toContain('<b>title</b>');
  expect(await page.locator('img, b').count()).toBe(0);

  // The browser reports what it blocks.
  page.removeAllListeners('console');
  await expect(page.addScriptTag({ content: 'document.title = "ran"' })).rejects.toThrow();
  expect(await page.evaluate(() => fetch('data:,').catch(() => 'blocked'))).toBe('blocked');
});

test('images and huge texts do not bloat the file', async (context) => {
  const image = { type: 'image', mediaType: 'image/png', data: 'A'.repeat(4 * 1024 ** 2) };
  const output = `start${'x'.repeat(3e6)}end`;
  const p = await projectWithLog([prompt([image]), ...ran('Bash', 'cat big', output), ending(500)]);
  const { page, path } = await openTrace(p, context);

  expect(statSync(path).size).toBeLessThan(100_000);
  expect(await page.textContent('h1')).toBe('[image/png, 3 MB]');
  expect((await detailOf(page, 'cat big')).Result).toMatch(/^startx+\n\[… [\d,]+ characters left out …\]\nx+end$/);
});

test('the keyboard filters, moves and unfolds', async (context) => {
  const turn = (name, outcome) => [prompt(name, 100), ...ran('Bash', 'ls', `${name} out`, { outcome }), ending(500)];
  const { page } = await openTrace(await projectWithLog([...turn('apple'), ...turn('pear', 'failed')]), context);
  expect(await texts(page, '.turn[open] > summary .words')).toEqual(['pear']);

  await page.keyboard.type('/APPLE out');
  expect(await page.textContent('#count')).toBe('1 of 6 steps');
  for (const key of ['ArrowDown', 'j', 'Enter']) await page.keyboard.press(key);
  await expect.poll(() => texts(page, 'pre')).toContain('apple out');
  for (const key of ['ArrowUp', 'ArrowLeft']) await page.keyboard.press(key);
  expect(await page.locator('.turn[open]').count()).toBe(0);

  await page.selectOption('#kind', 'problem');
  expect(await page.textContent('main')).toBe('Nothing matches.');
  await page.fill('#filter', '');
  expect(await texts(page, '.step .badge')).toEqual(['failed']);
});

test('10,000 events are paged, and any of them can be reached', async (context) => {
  const work = (name) => [reply(`Reply ${name}`), ...ran('Bash', `job ${name}`, `${'output\n'.repeat(700)}#${name}#`)];
  const short = Array.from({ length: 1000 }, (_, at) => [prompt(`Task ${at}`, 9000), ...work(at), ending(2500)]);
  const long = Array.from({ length: 1666 }, (_, at) => work(`long-${at}`));
  const events = [...short.flat(), prompt('The long one', 9000), ...long.flat(), ending(1666 * 2500)];
  const { page, path } = await openTrace(await projectWithLog(events), context);

  expect(await page.textContent('#about')).toContain('10,000 events');
  expect(statSync(path).size).toBeLessThan(8e6);
  expect(await page.locator('.turn').count()).toBe(50);
  await page.getByRole('button', { name: 'Last' }).click();
  expect(await texts(page, '.place')).toEqual(['1001–1001 of 1001 turns', '1–100 of 3334 steps']);
  expect(await page.locator('.step').count()).toBe(100);

  const { width } = await page.locator('#chart').boundingBox();
  await page.click('#chart', { position: { x: width * 0.9, y: 75 } });
  expect(await page.textContent('.step[open] .words')).toMatch(/^job long-1\d{3}$/);
  await page.fill('#filter', '#777#');
  expect(await texts(page, '.step .words')).toEqual(['job 777']);
});
