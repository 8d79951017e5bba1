import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import photon from '@silvia-odwyer/photon-node';
import { expect, test } from 'vitest';
import { pdf } from '../support/pdf.ts';
import { BYPASS, call, project, ROOT } from '../support/project.ts';
import { after, containing, read } from '../tools/drive.ts';

const MACHINE = `${process.platform}-${process.arch}`;
const INSTALLED = [
  'dist',
  ...[
    `@vscode/ripgrep-${MACHINE}`,
    `sqlite-vec-${MACHINE}`,
    '@photostructure/sqlite/dist',
    `@photostructure/sqlite/prebuilds/${MACHINE}`,
    'node-gyp-build',
  ].map((name) => `node_modules/${name}`),
];

test.each(['removed', 'replaced'])('a session goes on, late parts and all, once harness is %s', async (fate) => {
  const p = await project({
    files: {
      'wide.png': new photon.PhotonImage(new Uint8Array(4000 * 4), 4000, 1).get_bytes(),
      'old.txt': Buffer.from('Un café très apprécié à Noël.\n', 'latin1'),
      'book.pdf': pdf(['The wombat digs.']),
    },
  });
  const folder = p.path('~/installed');
  for (const name of INSTALLED)
    cpSync(join(ROOT, name), join(folder, name), { recursive: true, filter: (path) => !path.endsWith('library') });
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const change = () => {
    rmSync(folder, { recursive: true });
    if (fate === 'replaced')
      for (const { parentPath, name } of files) p.write(join(parentPath, name), 'another version');
  };
  p.model.add(
    after(change, 'Changed.'),
    [
      read('wide.png'),
      read('old.txt'),
      call('AboutHarness', { page: 'sandbox' }),
      call('Grep', { pattern: 'Un caf' }),
      call('KnowledgeLookup', { query: 'wombat' }),
    ],
    'Done.',
  );
  const stdin = ['go', '/knowledge ingest book.pdf', 'go on']
    .map((content) => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`)
    .join('');
  const args = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', BYPASS];

  expect(await p.run(args, { stdin, main: join(folder, 'dist/main.js') })).toMatchObject({ status: 0 });
  expect(p.results()).toEqual(
    ['scaled to 2000x1', 'café très', 'bubblewrap', 'old.txt', 'The wombat digs.'].map(containing),
  );
  expect(readdirSync(p.cleanEnv.TMPDIR)).toEqual([]);
});
