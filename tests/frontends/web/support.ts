// `harness web` from the built binary, with a real browser or a plain HTTP client before it.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createParser } from 'eventsource-parser';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { need } from '../../support/programs.ts';
import { project, until } from '../../support/project.ts';

const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
const AXE = readFileSync(fileURLToPath(import.meta.resolve('axe-core/axe.min.js')), 'utf8');

export async function serve(options, args = ['--no-open'], env = {}) {
  const p = await project(options);
  return { ...p, ...(await serveIn(p, args, env)) };
}

export async function serveIn(p, args = ['--no-open'], env = {}) {
  const server = p.start(['web', ...args], { env });
  onTestFinished(async () => {
    server.child.kill();
    await server.ended;
  });
  await until(() => server.output.stdout.endsWith('\n') || server.child.exitCode !== null);
  return { server, url: server.output.stdout.trim() };
}

/** One browser for a file's tests. Gives a function that opens a tab, in which any error fails the test. */
export function sharedBrowser() {
  let launching: Promise<Browser> | undefined;
  const home = mkdtempSync(join(tmpdir(), 'harness-browser-'));
  afterAll(async () => {
    await (await launching)?.close();
    rmSync(home, { recursive: true, force: true });
  });
  return async (url, test, { beside, ...options } = {}) => {
    const env = { PATH: process.env.PATH, HOME: home };
    launching ??= chromium.launch({ executablePath: need('chromium', test), args: QUIET, env });
    const context = beside?.context() ?? (await (await launching).newContext({ reducedMotion: 'reduce', ...options }));
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    const message = page.getByRole('textbox', { name: 'Message' });
    const conversation = page.getByRole('region', { name: 'Conversation' });
    return Object.assign(page, {
      message,
      conversation,
      sees: (text) => conversation.getByText(text).first().waitFor(),
      button: (name) => page.getByRole('button', { name, exact: true }),
      question: (name) => page.getByRole('dialog', { name }).waitFor(),
      async say(text) {
        await message.fill(text);
        await message.press('Enter');
      },
    });
  };
}

export async function accessibilityFaults(page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate('axe.run({ preload: false })');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Resolves at the headers. Unlike `fetch`, it sends any `Host`. */
export function send(url, { body, headers, socketPath, method = body === undefined ? 'GET' : 'POST' } = {}) {
  return new Promise((resolve, reject) => {
    const all = { 'content-type': 'application/json', ...headers };
    const sent = request(url, { method, headers: all, socketPath, agent: false }, resolve).on('error', reject);
    onTestFinished(() => void sent.destroy());
    sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

export const textIn = async (response) => Buffer.concat(await response.toArray()).toString();

/** The routes of that session, or of the one that the server started with. */
export async function homeOf(url, id) {
  const home = id ?? JSON.parse(await textIn(await send(`${url}api/v1/sessions`))).home;
  const base = `${url}api/v1/sessions/${home}`;
  return {
    id: home,
    base,
    post: async (route, body = {}) => (await send(`${base}/${route}`, { body })).resume().statusCode,
    async follow(query = '', headers = {}) {
      const response = await send(`${base}/events${query}`, { headers });
      const client = { log: [], state: {}, isSynced: false, leave: () => response.destroy() };
      const parser = createParser({
        onEvent({ event, data }) {
          if (event === 'log') client.log.push(JSON.parse(data));
          else if (event === 'state') Object.assign(client.state, JSON.parse(data));
          else if (event === 'partials') client.isSynced = true;
        },
      });
      response.setEncoding('utf8').on('error', () => {});
      response.on('data', (text) => parser.feed(text));
      await until(() => client.isSynced);
      return client;
    },
  };
}
