import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test('the files that flags name are read as Windows saves them', async () => {
  const files = {
    'system.txt': utf16('Réponds.\r\nVite.'),
    'more.txt': Buffer.from('Le café est très chaud à côté du théâtre.', 'latin1'),
    'schema.json': utf16('{ // The answer\r\n"type": "object", "required": ["count"], }'),
  };
  const p = await project({ files, script: ['{"count":1}'] });
  const prompts = ['--system-prompt-file', 'system.txt', '--append-system-prompt-file', 'more.txt'];
  const agents = '\ufeff{"auditor": {"description": "Audits", "prompt": "Audit."},}';
  const { stdout } = await p.run(['-p', 'go', ...prompts, '--json-schema', 'schema.json', '--agents', agents]);
  expect(JSON.parse(stdout)).toEqual({ count: 1 });
  expect(p.model.requests[0].raw).toMatch(/Réponds\.\\nVite\..*café est très chaud/);
  expect(p.model.requests[0].raw).toContain('auditor: Audits');
});

test.each([
  ['--system-prompt-file', '/dev/zero', 'over the limit of 4 MB'],
  ['--json-schema', '{“type”: “object”}', '--json-schema:1: not valid JSON: invalid symbol (use straight double'],
  ['--json-schema', `${'{"not":'.repeat(65)}{}${'}'.repeat(65)}`, 'nested over 64 deep'],
])('a wrong %s is refused with the cause (%#)', async (flag, value, cause) => {
  const p = await project();
  expect(await p.run(['-p', 'go', flag, value])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
