import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Context } from '../../../plugin/index.ts';
import { findInstallation, type Installation, knownSource } from './installation.ts';
import { run } from './run.ts';
import { nameOf, type Source } from './source.ts';

/** What installing from `source` would now give, in the form of a `revision`. Absent where that takes a download. */
export async function latestRevision(source: Source, context: Context): Promise<string | undefined> {
  const { local, setup } = context;
  if (source.kind === 'git') {
    const { url, ref = 'HEAD' } = source;
    if (/^[\da-f]{40}$/.test(ref)) return ref;
    const listed = await run(['git', 'ls-remote', '--', url, ref, `${ref}^{}`], setup.home, context);
    const rows = listed.split('\n').map((line) => line.split('\t'));
    // Git also lists names that only end in `ref`. Under `^{}` is the commit that an annotated tag names.
    const names = [ref, `refs/${ref}`, `refs/tags/${ref}`, `refs/heads/${ref}`].flatMap((name) => [`${name}^{}`, name]);
    return names.map((name) => rows.find((row) => row[1] === name)?.[0]).find(Boolean);
  }
  if (source.kind === 'download') return undefined;
  const info = await local.stat(source.path);
  if (!info) throw new Error(`${source.path} is not there. Name another source: harness update --from SOURCE.`);
  if (info.kind !== 'file') return undefined;
  const tarball = await local.readFile(source.path);
  return `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
}

/** The branch that a checkout follows, if it is a repository and follows one. */
export async function upstreamOf(root: string, context: Context): Promise<string | undefined> {
  if (!(await context.local.stat(join(root, '.git')))) return undefined;
  return run(['git', 'rev-parse', '--abbrev-ref', '@{upstream}'], root, context).catch(() => undefined);
}

/** Rejects when it can't be told. */
export async function compare(installed: Installation, context: Context): Promise<{ from: string; differs: boolean }> {
  if (installed.kind === 'checkout') {
    const { root } = installed;
    const from = await upstreamOf(root, context);
    if (!from) throw new Error(`The checkout in ${root} follows no branch, so there is nothing to compare it with.`);
    await run(['git', 'fetch', '--quiet'], root, context);
    return { from, differs: (await run(['git', 'rev-list', '--count', 'HEAD..@{upstream}'], root, context)) !== '0' };
  }
  const source = knownSource(installed);
  const latest = await latestRevision(source, context);
  if (!latest || !installed.revision)
    throw new Error(`Whether ${nameOf(source)} has changed can't be told without installing it.`);
  return { from: nameOf(source), differs: latest !== installed.revision };
}

/** Says nothing when it can't tell, as when the machine is offline. */
export async function mentionUpdate(context: Context): Promise<void> {
  const found = await findInstallation(context)
    .then((installed) => compare(installed, context))
    .catch(() => undefined);
  if (found?.differs) context.ui.warn(`${found.from} has another version of harness. /update installs it.`);
}
