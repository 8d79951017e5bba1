// Runs every `*.bench.mjs` here, or those named. Each default-exports an async function giving rows of [what, figure].
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, machine, totalmem, type } from 'node:os';

const SUFFIX = '.bench.mjs';
const known = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
  .sort();
const named = process.argv.slice(2);
const unknown = named.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. There are: ${known.join(', ')}.`);
  process.exit(2);
}

const hardware = `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${hardware}, ${type()} ${machine()}, Node ${process.version}`);

for (const name of named.length > 0 ? named : known) {
  // Other work on the machine shows in the figures, so the reader is told of it.
  console.log(`\n${name} (load average ${loadavg()[0].toFixed(1)})`);
  try {
    const rows = await (await import(`./${name}${SUFFIX}`)).default();
    const width = Math.max(...rows.map(([what]) => what.length));
    for (const [what, figure] of rows) console.log(`  ${what.padEnd(width)}  ${figure}`);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}
