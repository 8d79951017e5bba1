import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { open } from './open.ts';

const start = (p) => open(p, { readSettingsFiles: true });

test('a name, a tone and other preferences reach new sessions, until they are cleared', async () => {
  const p = await project({ script: ['ok', 'ok'] });
  const session = await start(p);
  for (const line of ['/prefs name Ada', '/prefs tone dry', '/like short answers']) await session.prompt(line);
  expect((await session.prompt('/prefs')).text).toMatch(/Name +Ada\nTone +dry\nNote +short answers/);
  await (await start(p)).prompt('hi');
  expect(p.model.requests[0].system).toMatch(/Ada.*dry.*short answers/s);

  await session.prompt('/prefs clear');
  await (await start(p)).prompt('hi');
  expect(p.model.requests[1].system).not.toContain('About the user');
});

test('a session keeps the name that another has saved meanwhile', async () => {
  const p = await project();
  const [one, other] = [await start(p), await start(p)];
  await one.prompt('/prefs name Ada');
  await other.prompt('/prefs tone dry');

  expect(JSON.parse(p.read('~/.harness-code/config.json')).prefs).toEqual({ name: 'Ada', tone: 'dry' });
});

test('settings that several sessions save at the same moment are all kept', async () => {
  const p = await project();
  const lines = ['/prefs name Ada', '/prefs tone dry', '/config effort low', '/config maxRetries 3'];
  const sessions = await Promise.all(lines.map(() => start(p)));
  await Promise.all(sessions.map((session, at) => session.prompt(lines[at])));
  const saved = JSON.parse(p.read('~/.harness-code/config.json'));
  expect(saved).toMatchObject({ prefs: { name: 'Ada', tone: 'dry' }, effort: 'low', maxRetries: 3 });
});

test('/prefs name with no name says how to use it', async () => {
  await expect((await start(await project())).prompt('/prefs name')).rejects.toThrow('Use /prefs name NAME');
});
