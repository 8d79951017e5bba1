// Lists what the secret filter masks in each folder that is named, as Read would show its files, for judging by eye.
// It prints the real values. Usage: node scripts/secret-alarms.mjs FOLDER…
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { createSession } from '../dist/library/index.js';

const MASK = /\[secret:[\da-f]{12}\]/g;

async function measure(_args, { cwd, secrets }) {
  await secrets.readFiles();
  const totals = { files: 0, lines: 0, filesMasked: 0, linesMasked: 0, ofPrivateKeys: 0 };
  const values = new Set();
  for (const entry of readdirSync(cwd, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const bytes = entry.isFile() && !path.includes('/.git/') && readFileSync(path);
    if (!bytes || !isUtf8(bytes)) continue;
    const original = bytes.toString();
    const { text, restore } = secrets.maskFile(path, original);
    if (restore(text, path) !== original) throw new Error(`${path} does not come back as it was.`);
    const [real, shown] = [original.split('\n'), text.split('\n')];
    totals.files += 1;
    totals.lines += real.length;
    totals.filesMasked += Number(text !== original);
    for (const [at, line] of shown.entries()) {
      if (line === real[at]) continue;
      totals.linesMasked += 1;
      const found = line.match(MASK).map((mask) => secrets.lookUp(mask));
      const others = found.filter(({ name }) => name !== 'private key');
      if (others.length === 0) totals.ofPrivateKeys += 1;
      for (const { name, value } of others) {
        if (!values.has(value)) console.log(`${relative(cwd, path)}:${at + 1}: ${name}: ${value.slice(0, 60)}`);
        values.add(value);
      }
    }
  }
  console.log(cwd, JSON.stringify({ ...totals, otherValues: values.size }));
}

for (const folder of process.argv.slice(2)) {
  const session = await createSession({
    cwd: resolve(folder),
    env: { HOME: join(tmpdir(), 'no-home') },
    provider: { id: 'none', reply: async () => ({ content: [] }) },
    extensions: [{ name: 'alarms', commands: [{ name: 'alarms', description: 'Measure', run: measure }] }],
  });
  const { error } = await session.prompt('/alarms');
  await session.close();
  if (error) throw new Error(error);
}
