// The browser front end, in Debian's Chromium: how soon a reply's text is in the page, and how soon a long session is.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { chromium } from 'playwright-core';
import { MAIN, median, ms, repeat, spread, withProject } from './support.mjs';
import { markdown, storeSession, streamed } from './terminal/content.mjs';

const CLIENTS = 50;
const STAMP = /T(\d+\.\d\d)T/g;
const QUIET = ['--disable-gpu', '--disable-background-networking', '--disable-component-update'];
const now = () => performance.timeOrigin + performance.now();

/** Some 500 pieces of markdown, each of which says when the model sent it. */
function stampedReply() {
  const lines = markdown(20)
    .split(/(?<=\n)/)
    .slice(0, 500);
  const stamped = (line) => line.replace(/[a-z]{3,} /, (word) => `${word}T${now().toFixed(2)}T `);
  return streamed(lines.map((line) => ({ toJSON: () => stamped(line) })));
}

async function withServer({ cwd, env }, work) {
  const child = spawn(process.execPath, [MAIN, 'web', '--no-open'], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const [line] = await once(child.stdout, 'data', { signal: AbortSignal.timeout(20_000) });
    const url = String(line).trim();
    return await work(url, await (await fetch(`${url}api/v1/sessions`)).json());
  } finally {
    if (child.kill()) await once(child, 'exit');
  }
}

/** Runs in the page. */
function watchStamps(pattern) {
  const delays = new Map();
  new MutationObserver((changes) => {
    const at = performance.timeOrigin + performance.now();
    for (const { type, target, addedNodes } of changes)
      for (const node of type === 'characterData' ? [target] : addedNodes)
        for (const [, sent] of node.textContent.matchAll(pattern)) if (!delays.has(sent)) delays.set(sent, at - sent);
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
  return delays;
}

function listen(address, delays) {
  return new Promise((resolve) =>
    get(address, (response) => {
      response.on('error', () => {}).setEncoding('utf8');
      response.on('data', (text) => {
        for (const [, sent] of text
          .match(/^data: {"kind.*/gm)
          ?.join()
          .matchAll(STAMP) ?? [])
          delays.push(now() - sent);
      });
      resolve();
    }),
  );
}

const delaysWith = (browser, project, others) =>
  withServer(project, async (url, { home }) => {
    const page = await browser.newPage();
    const plain = [];
    await page.goto(url);
    await repeat(others, () => listen(`${url}api/v1/sessions/${home}/events`, plain));
    await page.getByRole('textbox').fill('Go');
    const watched = await page.evaluateHandle(watchStamps, STAMP);
    project.model.add(stampedReply());
    await page.keyboard.press('Enter');
    await page.waitForFunction(() => document.querySelector('.ending-block'), null, { polling: 500 });
    const inPage = await watched.evaluate((delays) => [...delays.values()]);
    await page.close();
    return { inPage, plain };
  });

const openingTime = (browser, project) =>
  withServer(project, async (url, { sessions }) => {
    const page = await browser.newPage();
    await page.goto(`${url}#${sessions[0].id}`, { waitUntil: 'commit' });
    const isDrawn = () =>
      document.querySelector('.transcript')?.textContent.includes('Case 2499 passes') && performance.now();
    const time = await (await page.waitForFunction(isDrawn)).jsonValue();
    await page.close();
    return time;
  });

export default () =>
  withProject({}, async (project) => {
    const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: QUIET, env: project.env });
    try {
      await storeSession(project, 5000);
      const openings = await repeat(5, () => openingTime(browser, project));
      const alone = await delaysWith(browser, project, 0);
      const crowd = await delaysWith(browser, project, CLIENTS - 1);
      return [
        [`model to page, ${alone.inPage.length} pieces`, spread(alone.inPage)],
        [`the same among ${CLIENTS} clients`, spread(crowd.inPage)],
        [`model to the other ${CLIENTS - 1}, ${crowd.plain.length} pieces`, spread(crowd.plain)],
        ['opening 5,000 messages, median of 5', ms(median(openings))],
      ];
    } finally {
      await browser.close();
    }
  });
