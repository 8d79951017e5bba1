import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { chatgpt } from '../../support/chatgpt.ts';
import { project, until } from '../../support/project.ts';

export const CONFIG = '~/.harness-code/config.json';
export const PAGE = /http:\S+\/authorize\?\S+=S256/;

/** The files under the scratch home that hold `text`. */
export const filesHolding = (p, text) =>
  readdirSync(p.home, { recursive: true })
    .map((name) => join(p.home, name))
    .filter((path) => statSync(path).isFile() && readFileSync(path, 'utf8').includes(text));

/** A project with no provider, beside a mock of ChatGPT. */
export async function withChatGpt(script = []) {
  const p = await project({ script });
  const mock = await chatgpt(p.model);
  const how = { unconfigured: true, env: mock.env };
  const stored = () => filesHolding(p, '"refreshToken"')[0];
  return {
    p,
    mock,
    how,
    stored,
    run: (args) => p.run(args, how),
    expireIn: (ms) => p.write(stored(), { ...JSON.parse(p.read(stored())), expiresAt: Date.now() + ms }),
    /** Starts the browser flow, and waits for its page. */
    async begin({ stdin, env } = {}) {
      const started = p.start(['login', 'chatgpt'], { ...how, stdin, env: { ...mock.env, ...env } });
      await until(() => PAGE.test(started.output.stdout));
      return { ...started, page: PAGE.exec(started.output.stdout)[0] };
    },
  };
}

export async function signedIn(flow, script) {
  const s = await withChatGpt(script);
  if (flow === 'device') await s.run(['login', 'chatgpt', '--device']);
  else {
    const { page, ended } = await s.begin();
    await fetch(s.mock.approve(page));
    await ended;
  }
  return s;
}
