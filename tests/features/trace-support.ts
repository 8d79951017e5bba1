// Made-up logs, and a real browser to open their traces in.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { need } from '../support/programs.ts';
import { project } from '../support/project.ts';

const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

/** Runs `harness trace` and opens what it wrote. The test fails if the page has an error or asks for anything. */
export async function openTrace(p, context, options = {}) {
  const executablePath = need('chromium', context);
  const { stdout, stderr } = await p.run(['trace']);
  expect(stderr).toBe('');
  const url = pathToFileURL(stdout.trim()).href;
  const browser = await chromium.launch({ executablePath, args: QUIET, env: p.cleanEnv });
  const faults = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  const page = await browser.newPage(options);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => faults.push(message.text()));
  page.on('request', (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  return { page, path: stdout.trim() };
}

/** A project whose one session has these events. Each comes `after` milliseconds later than the one before. */
export async function projectWithLog(events, tail = '') {
  const p = await project({ script: ['Hello.'] });
  await p.run(['-p', 'Hi']);
  const [log] = p.logs();
  let time = Date.UTC(2026, 0, 5, 9);
  const lines = events.map(({ after = 0, ...event }, at) => {
    time += after;
    return JSON.stringify({ seq: at + 1, time, ...event });
  });
  writeFileSync(log, `${[readFileSync(log, 'utf8').split('\n')[0], ...lines].join('\n')}\n`);
  appendFileSync(log, tail);
  return p;
}

const words = (text) => (typeof text === 'string' ? [{ type: 'text', text }] : text);
const usage = { input: 120, output: 45, cacheRead: 9000, cacheWrite: 300 };

export const SPEND = { model: 'some-model', usage, costUsd: 0.0125 };
export const prompt = (text, after = 0) => ({ type: 'user', after, message: { role: 'user', content: words(text) } });
export const ending = (ms, reason = 'done', error = undefined) => ({ type: 'turn_end', ms, reason, error });

export const reply = (text, ms = 2000, firstMs = 400) => ({
  type: 'assistant',
  after: ms,
  message: { role: 'assistant', content: words(text) },
  stop: 'end',
  spend: SPEND,
  ms,
  firstMs,
});

export function ran(tool, summary, output, { ms = 500, outcome = 'ok', confined, after = 0 } = {}) {
  const decision = { allowed: true, reason: 'a rule allows it', confined };
  return [
    { type: 'call', after, callId: 'c', tool, input: { command: summary }, summary, effects: [], decision },
    { type: 'result', after: ms, tool, outcome, message: { role: 'tool', callId: 'c', content: words(output) } },
  ];
}
