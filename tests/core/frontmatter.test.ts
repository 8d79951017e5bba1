import fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { splitFrontmatter } from '../../src/util/frontmatter.ts';
import { textOf } from '../support/arbitraries.ts';

const FILE = '---\nuser-invocable: false\ntools:\n  - Read\n---\nBody\n';

test.each([
  ['no-break spaces', FILE.replaceAll(' ', '\u00a0')],
  ['wide colons', FILE.replace(/: ?/g, '：')],
  ['capitals', FILE.replace('tools', 'Tools').replace('user-i', 'userI')],
  ['underscores', FILE.replace('user-', 'user_')],
  ['an indent on every line', FILE.replace(/^(?=.)/gm, '    ')],
  ['a code fence around it', `\`\`\`markdown\n${FILE}\`\`\`\n`],
])('a file with %s has the same fields', async (_form, text) => {
  expect(await splitFrontmatter(text, ['user-invocable', 'tools'])).toEqual({
    fields: { 'user-invocable': false, tools: ['Read'] },
    body: 'Body\n',
  });
});

const value = textOf([...'ab é:#-*&!|>"\'[]{},\\\t', ': ', 'true', 'null', '1.2', '1.2.3'], 5);
const key = fc.constantFrom('name', 'tools', 'max-turns');
const fieldsOf = async (head) => (await splitFrontmatter(`---\n${head}---\nBody`)).fields;

test('whatever a YAML library writes is read back', () => {
  const text = fc.array(value, { minLength: 1, maxLength: 3 }).map((lines) => lines.join('\n').trimEnd());
  const fields = fc.dictionary(key, fc.oneof(text, fc.boolean(), fc.array(value), fc.dictionary(key, value)));
  return fc.assert(
    fc.asyncProperty(fields, async (written) => {
      expect(await fieldsOf(dump(written))).toEqual(written);
    }),
  );
});

test('a typed head that is YAML is read as YAML reads it, and any other leaves the body whole', () => {
  const line = fc.tuple(fc.constantFrom('name: ', 'tools:', 'tools: |', '  - ', '- ', '  ', '  a: ', '# ', ''), value);
  const heads = fc
    .array(line, { maxLength: 4 })
    .map((lines) => lines.map((parts) => `${parts.join('').trimEnd()}\n`).join(''));
  return fc.assert(
    fc.asyncProperty(heads, async (head) => {
      fc.pre(!/^---/m.test(head));
      const { fields, body } = await splitFrontmatter(`---\n${head}---\nBody`);
      expect(body).toBe('Body');
      const expected = await Promise.resolve(head)
        .then(load)
        .catch(() => undefined);
      if (expected?.constructor === Object) expect(fields).toEqual(expected);
    }),
  );
});
