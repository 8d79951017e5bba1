import { readFileSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { runBare, USER } from './helpers.ts';

test("a new settings file names a schema, by which an editor finds mistakes in any feature's keys", async () => {
  const p = await project();
  await runBare(p, ['--init-config', '--effort', 'low']);
  const written = parse(p.read(USER));
  const schema = new Validator(JSON.parse(readFileSync(new URL(written.$schema), 'utf8')), '7');
  const fits = (more) => schema.validate({ ...written, ...more }).valid;

  expect([{}, { checkForUpdates: true }, { myExtension: 1 }].map(fits)).toEqual([true, true, true]);
  const wrong = [
    { effort: 'lots' },
    { pluginDirs: 'one' },
    { terminal: { them: 'dark' } },
    { models: { m: { x: 1 } } },
  ];
  expect(wrong.filter(fits)).toEqual([]);
});
