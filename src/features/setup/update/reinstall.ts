import { join } from 'node:path';
import { inTemporaryFolder } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { latestRevision, upstreamOf } from './check.ts';
import { type Packaged, recordSource } from './installation.ts';
import { npm, run } from './run.ts';
import { nameOf, PACKAGE, type Source, specOf } from './source.ts';

/** Gives where the new code came from. git refuses to pull over the user's own changes. */
export async function rebuildCheckout(root: string, context: Context): Promise<string> {
  const upstream = await upstreamOf(root, context);
  if (upstream) await run(['git', 'pull', '--ff-only', '--no-rebase', '--quiet'], root, context);
  await run([process.execPath, 'scripts/ready.mjs'], root, context, 'The build');
  return upstream ?? `${root}, which follows no branch to pull`;
}

export async function reinstall({ kind, root, owner }: Packaged, source: Source, context: Context): Promise<void> {
  const revision = await latestRevision(source, context);
  const install = (...args: string[]): Promise<string> =>
    npm(['install', `--global=${kind === 'global'}`, '--prefix', owner, ...args], owner, context);
  // A project's package.json and lockfile must name the source itself.
  if (kind === 'dependency') await install('--install-links', specOf(source));
  else await inTemporaryFolder('update', async (folder) => install(await pack(source, folder, context)));
  await recordSource(root, source, revision, context.local);
}

/** Fetches and builds apart from the installed copy, which a failure then leaves as it was. */
async function pack(source: Source, folder: string, context: Context): Promise<string> {
  const filename = (await npm(['pack', specOf(source)], folder, context)).split('\n').at(-1) ?? '';
  if (!new RegExp(`^${PACKAGE}-\\d`).test(filename))
    throw new Error(`${nameOf(source)} is not harness: it packs as ${filename}.`);
  return join(folder, filename);
}
