import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SETTINGS_SCHEMA } from '../../src/config/schema.ts';
import { UsageError } from '../../src/util/errors.ts';
import { awkwardJson } from '../support/arbitraries.ts';
import { project } from '../support/project.ts';
import { load, SHARED } from './helpers.ts';

const PATHS = Object.entries(SETTINGS_SCHEMA.properties).flatMap(([key, { properties = {} }]) => [
  [key],
  ...Object.keys(properties).map((inner) => [key, inner]),
]);

test('any value under any key loads, or is refused with the name of its file', async () => {
  const p = await project();
  const paths = fc.constantFrom(...PATHS, ['sandbox', 'enabled'], ['sandbox', 'network']);
  await fc.assert(
    fc.asyncProperty(paths, awkwardJson, async (path, value) => {
      const values = path.reduceRight((inner, key) => ({ [key]: inner }), value);
      for (const file of [SHARED, '.claude/settings.json']) p.write(file, values);
      await load(p).catch((error) => {
        expect(error).toBeInstanceOf(UsageError);
        expect(error.message).toContain(p.cwd);
      });
    }),
  );
});
