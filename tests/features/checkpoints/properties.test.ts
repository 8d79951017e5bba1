import { mkdirSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { bash, edit, needsGit, open, patch, read, treeOf, write } from './helpers.ts';

needsGit();

const RUNS = Number(process.env.RUNS ?? 8);
const FILES = {
  a: 'one\ntwo\n',
  'd/a': 'one\r\ntwo\r\n',
  'd/e/f': Buffer.from([0, 255, 13, 10, 128]),
  '-x y': 'one',
  'q"\\\n*\'': '',
  'é 中/😀': 'one\n',
};
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const name = fc.constantFrom(...Object.keys(FILES), 'd', 'd/e', 'é 中', 'a/b', 'new', 'n/e/w');
const path = name.map((text) => quoted(`./${text}`));
const text = fc.constantFrom('', 'one\n', 'two\n', 'one\r\nthree\r\n', 'no end');
const bytes = fc.constantFrom('', 'one\\n', 'two\\n', 'a\\r\\nb\\n', '\\000\\377\\200').map((it) => `printf '${it}'`);
const made = (build, ...parts) => fc.tuple(...parts).map((values) => build(...values));

const command = fc.oneof(
  made((print, to) => `mkdir -p "$(dirname ${to})"; ${print} > ${to}`, bytes, path),
  made((print, to) => `${print} >> ${to}`, bytes, path),
  made((it) => `rm -rf ${it}`, path),
  made((it) => `mkdir -p ${it}`, path),
  made((from, to) => `mv -f ${from} ${to}`, path, path),
  made((from, to) => `cp -RP ${from} ${to}`, path, path),
  made((one, other) => `mv ${one} swap && mv ${other} ${one}; mv swap ${other}`, path, path),
  made((mode, it) => `[ -f ${it} ] && chmod ${mode} ${it}`, fc.constantFrom(755, 600, 444), path),
  made((mode, it) => `[ -d ${it} ] && chmod ${mode} ${it}`, fc.constantFrom(700, 775), path),
  made((target, it) => `rm -rf ${it}; ln -s ${target} ${it}`, path, path),
  made((print, it) => `rm -rf ${it}; mkdir ${it} && ${print} > ${it}/a`, bytes, path),
  made((print, it) => `rm -rf ${it}; ${print} > ${it}`, bytes, path),
);
const envelope = (body) => patch(`*** Begin Patch\n${body}\n*** End Patch`);
const action = fc.oneof(
  { weight: 6, arbitrary: fc.array(command, { minLength: 1, maxLength: 3 }).map((lines) => [bash(lines.join('\n'))]) },
  made((it, content) => [read(it), write(it, content)], name, text),
  made((it) => [read(it), edit(it, 'one', 'uno')], name),
  made((to) => [bash(`echo redirected > ${to}`)], path),
  made((it) => [envelope(`*** Add File: ${it}\n+added`)], name),
  made((it) => [read(it), envelope(`*** Delete File: ${it}`)], name),
  made((it, to) => [read(it), envelope(`*** Update File: ${it}\n*** Move to: ${to}\n@@\n-one\n+moved`)], name, name),
);
/** `joins` says that it is undone together with the turn after it. */
const turn = fc.record({ actions: fc.array(action, { minLength: 1, maxLength: 3 }), joins: fc.boolean() });

test('any turns, undone in any grouping, restore bytes and modes, and redone bring them back', {
  timeout: RUNS * 10_000,
}, async () => {
  const p = await project();
  const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 4 }), async (turns) => {
    rmSync(p.cwd, { recursive: true });
    mkdirSync(p.cwd);
    for (const [file, content] of Object.entries(FILES)) p.write(file, content);
    const { turn: take, say, session } = await open(p);
    try {
      const trees = [treeOf(p.cwd)];
      for (const { actions } of turns) {
        await take(actions.flat());
        trees.push(treeOf(p.cwd));
      }
      const stops = [turns.length];
      for (let at = turns.length - 1; at >= 0; at -= 1) {
        if (turns[at - 1]?.joins) continue;
        expect(await say(`/undo ${stops.at(-1) - at}`)).not.toMatch(/left alone|not covered/);
        expect(treeOf(p.cwd)).toEqual(trees[at]);
        stops.push(at);
      }
      for (const at of stops.toReversed().slice(1)) {
        expect(await say('/redo')).not.toMatch(/left alone/);
        expect(treeOf(p.cwd)).toEqual(trees[at]);
      }
    } finally {
      await session.close();
      p.model.requests.length = 0;
    }
  });
  await fc.assert(property, { numRuns: RUNS });
});
