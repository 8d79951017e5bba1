import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAddress } from '../../../src/host/remote/address.ts';
import { asExports, asPrintfFormat } from '../../../src/host/remote/quote.ts';
import { UsageError } from '../../../src/util/errors.ts';
import { shellQuoted } from '../../../src/util/text.ts';
import { textOf } from '../../support/arbitraries.ts';

test('no address can put an option or shell syntax where a name belongs', () => {
  const rest = textOf([...'aab1.-@:/[]% \n\0\'"`$;\\', '::1', ':22', '-o'], 5);
  fc.assert(
    fc.property(fc.constantFrom('ssh', 'docker'), rest, fc.constantFrom('', 'box', '@box'), (scheme, text, end) => {
      let argv: string[];
      try {
        argv = parseAddress(`${scheme}://${text}${end}`).carrier(true);
      } catch (error) {
        return void expect(error).toBeInstanceOf(UsageError);
      }
      const names = argv.filter((_word, at) => ['-l', '-u', '--'].includes(argv[at - 1]) || argv[at + 1] === 'sh');
      expect(names.length).toBeGreaterThan(0);
      for (const name of names) expect(name).toMatch(/^(?!-)[^\s\0'"`$;]+$/);
    }),
  );
});

test.each(['sh', 'bash'])('%s gives back any word, variable and bytes as they were', (shell) => {
  const words = fc.sample(textOf([...'a\'"\\$`!*~#%{}()- \n\r\té😀', '$a']));
  const blobs = fc.sample(fc.uint8Array());
  const input = [
    ...words.map((word) => `${asExports({ A: word })}; printf '%s\\0' ${shellQuoted(word)} "$A"`),
    ...blobs.map((bytes) => `printf '${asPrintfFormat(bytes)}'`),
  ].join('\n');
  const expected = Buffer.concat([...words.map((word) => Buffer.from(`${word}\0${word}\0`)), ...blobs]);
  const { stdout } = spawnSync(shell, { input, env: { PATH: process.env.PATH } });
  expect(stdout.toString('latin1')).toBe(expected.toString('latin1'));
});
