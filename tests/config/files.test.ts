// Settings files as people save them, and what is said when one is wrong.
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { ASK, expectAnswer, expectFailure, load, runBare, SHARED, USER } from './helpers.ts';

const VALUES = { model: 'modèle', env: { URL: 'http://model.test/*a*/' } };
const PLAIN = JSON.stringify(VALUES, null, 2);
const COMMENTED = `// "model": "old",\n${PLAIN.replace(/\n}$/, ', /* "model": 1 */\n}')}`;
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['comments and trailing commas', COMMENTED],
  ['a byte-order mark', `\ufeff${PLAIN}`],
  ['CRLF', COMMENTED.replaceAll('\n', '\r\n')],
  ['UTF-16', utf16(`\ufeff${COMMENTED}`)],
  ['big-endian UTF-16', utf16(`\ufeff${PLAIN}`).swap16()],
  ['UTF-16 with no mark', utf16(PLAIN)],
  ['Latin-1 in a comment', Buffer.concat([Buffer.from('// café\n', 'latin1'), Buffer.from(PLAIN)])],
])('a file with %s is read', async (_, content) => {
  const p = await project({ files: { [USER]: content } });
  const { settings, warnings } = await load(p);
  expect({ settings, warnings }).toEqual({ settings: VALUES, warnings: [] });
});

test('spaces around a text are dropped, and a blank one leaves the setting below it', async () => {
  const p = await project({ files: { [USER]: { model: ' mine ' }, [SHARED]: { model: '', provider: ' ' } } });
  expect(await load(p)).toMatchObject({ settings: { model: 'mine' }, trusted: true });
});

test('empty files, and a file where a folder would be, set nothing', async () => {
  const p = await project({ files: { [USER]: '', [SHARED]: '// later\n', '.claude': 'a file' } });
  expect((await load(p)).settings).toEqual({});
});

test.each([
  ['{\r\n"maxOutputTokens": "many"}', ':2: "maxOutputTokens" must be a whole number'],
  ['{"permissions": {"deny": [\n"Bash",\n7]}}', ':3: "permissions.deny.1" must be a string'],
  ['{\n\n"effort": "huge"}', ':3: "effort" must be one of none,'],
  ['{"model": "a",\n"model": 1}', ':2: "model" must be a string'],
  ['{"models": {"a/b.c":\n{"price": {"input": 1}}}}', ':2: "models.a/b.c.price.output" is required'],
  ['{"models": {"m": {"efforts": "high"}}}', ':1: "models.m.efforts" must be a list'],
  ['{"model": "a"\n"effort": "low"}', ':2: not valid JSON: comma expected.'],
  ['{\n“model”: "a"}', ':2: not valid JSON: invalid symbol (use straight double quotes)'],
  ['{\n\u00a0"model": "a"}', ':2: not valid JSON: invalid symbol (there is an invisible character'],
  ['{"model": "C:\\models"}', ':1: not valid JSON: invalid escape character (write a backslash twice)'],
  [Buffer.from('{"permissions":\n{"deny": ["Read(café)"]}}', 'latin1'), ':2: "permissions.deny.0" holds a character'],
  ['```json\n{}\n```', ':1: not valid JSON: invalid symbol (remove the ``` lines)'],
  ['{"effort": low}', ':1: not valid JSON: invalid symbol (text goes in double quotes)'],
  ['[]', ':1: the whole must be an object'],
  ['{"version": 99}', ' is in settings format 99, which needs a newer harness'],
])('%s is refused with its place', async (content, words) => {
  const p = await project({ files: { [USER]: content } });
  await expect(load(p)).rejects.toThrow(p.path(USER) + words);
});

test.each(['[', '{"a":'])('endless nesting of %s is refused plainly', async (opening) => {
  const p = await project({ files: { [USER]: opening.repeat(100_000) } });
  await expect(load(p)).rejects.toThrow('nested');
});

test.each([
  ['{\n"provider": "opnai"}', ':2: "provider": There is no provider'],
  ['{\n"baseURL": "model.test/v1"}', ':2: "baseURL": The base URL'],
  ['{"provider": "x", "providers":\n{"x": {}}}', ':2: "providers.x": A "protocol" is required'],
  [
    '{"provider": "litellm", "providers": {"litellm": {"baseURL": "URL",\n"headers": {"X Team": "a"}}}}',
    ':2: "providers.litellm.headers.X Team": The header',
  ],
])('the unusable value in %s is given its place', async (content, words) => {
  const p = await project();
  p.write(USER, content.replace('"URL"', `"${p.model.url}"`));
  expectFailure(await runBare(p, ASK), 2, p.path(USER) + words);
});

test.each([SHARED, '~/.claude/settings.json'])('a broken %s stops the run, and is left as it was', async (file) => {
  const content = '{"permissions": {"deny": ["Bash"]';
  const p = await project({ files: { [file]: content }, script: ['Never.'] });
  expectFailure(await p.run(ASK), 2, `${p.path(file)}:1: not valid JSON`);
  expect(p.read(file)).toBe(content);
});

test('a misspelt key and a repeated one are warned of, and the run goes on', async () => {
  const content = '{"modle": "a", "permissions": {"deny": ["Bash"],\n"deny": []}}';
  const p = await project({ files: { [USER]: content }, script: ['Ok.'] });
  const run = await p.run(ASK);
  expectAnswer(run, 'Ok.');
  expect(run.stderr).toContain('"modle" is not a setting, and is ignored. Did you mean model?');
  expect(run.stderr).toContain(':2: "permissions.deny" is given twice');
});

test.each([
  [{ env: { API_TIMEOUT_MS: '5s' } }, 'API_TIMEOUT_MS must be a whole number, not "5s"'],
  [{ env: { HARNESS_MAX_OUTPUT_TOKENS: '0' } }, 'HARNESS_MAX_OUTPUT_TOKENS must be at least 1'],
  [{ extra: 'missing.json' }, '--settings: there is no file missing.json'],
  [{ extra: '.' }, 'it is not a regular file'],
  [{ extra: '{"model": 1}' }, '--settings:1: "model" must be a string'],
])('%j is refused by name', async (request, words) => {
  await expect(load(await project(), request)).rejects.toThrow(words);
});
