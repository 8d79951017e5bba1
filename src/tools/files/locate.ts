import { basename, dirname, join, sep } from 'node:path';
import type { PathEffect } from '../../core/action.ts';
import type { Context } from '../../core/context.ts';
import type { FileInfo } from '../../core/host.ts';
import type { MaskedFile } from '../../core/secrets.ts';
import { asOnDisk, mayHaveLookAlike, spelledOut } from '../../host/look-alike.ts';
import { inOwnTemp, SANDBOX } from '../../permissions/sandbox/status.ts';
import { isSecretFile } from '../../secrets/file-names.ts';
import { absolutePath, didYouMean, displayPath, isWithin } from '../../util/index.ts';

export interface Location {
  /** Absolute, as it was named, or where that is if it lies in the sandbox's /tmp. */
  path: string;
  realPath: string;
  /** For messages. */
  label: string;
  /** No file has the name that was given, and this one's name looks the same. */
  isLookAlike?: boolean;
}

export async function locate(given: string, context: Context): Promise<Location> {
  const { workspace, cwd } = context;
  const named = absolutePath(given, cwd, (await workspace.machine()).home);
  const seen = (isWithin('/tmp', named) && !isWithin(cwd, named) && (await asCommandsSee(named, context))) || named;
  const path = mayHaveLookAlike(displayPath(named, cwd)) ? await asOnDisk(seen, workspace) : seen;
  const label = displayPath(seen === named ? path : named, cwd);
  return { path, realPath: await workspace.realPath(path), label, isLookAlike: path !== seen };
}

/**
 * Where a path in /tmp is for confined commands, which have a /tmp of their own. Their files stay reachable after a
 * change of mode.
 */
async function asCommandsSee(
  path: string,
  { service, workspace, setup, scratch }: Context,
): Promise<string | undefined> {
  const status = await service(SANDBOX)?.status();
  if (!status?.temp || status.confines === 'none') return undefined;
  const own = await inOwnTemp(path, status.temp, [...setup.folders, setup.home, scratch], workspace);
  if (!own || status.confines === 'all') return own;
  const [real, left] = await workspace.inspect([path, own]);
  return left && !real ? own : undefined;
}

export function effectOn({ path, realPath }: Location, kind: PathEffect['kind']): PathEffect {
  return { kind, path, realPath };
}

/** A link and its target are one file, which is a secret file if either name says so. */
export function maskedFileAt({ path, realPath }: Location, text: string, { secrets }: Context): MaskedFile {
  return secrets.maskFile(isSecretFile(path) ? path : realPath, text);
}

/** Approval was given for where the path led then, and a link can be moved while a person thinks. */
export async function assertUnmoved({ path, realPath, label }: Location, { workspace }: Context): Promise<void> {
  if ((await workspace.realPath(path)) !== realPath)
    throw new Error(`${label} now leads somewhere else, so nothing was done.`);
}

/** What is at a location that the gate has approved. Throws when it has moved, or is not there. */
export async function statApproved(location: Location, context: Context): Promise<FileInfo> {
  await assertUnmoved(location, context);
  const info = await context.workspace.stat(location.realPath);
  if (!info) throw await notFound(location, context);
  return info;
}

/** The error for a path that is not there, with its likeliest neighbour. */
export async function notFound({ path, realPath, label }: Location, { workspace, cwd }: Context): Promise<Error> {
  // Models put a folder too many in front, most often the project's own name.
  const segments = isWithin(cwd, path) ? label.split(sep) : [];
  const shorter = segments.slice(1).map((_segment, at) => join(...segments.slice(at + 1)));
  const statuses = await workspace.inspect(shorter.map((candidate) => join(cwd, candidate)));
  const siblings = await workspace.list(dirname(path)).catch(() => []);
  if (siblings.some(({ name, kind }) => kind === 'link' && name === basename(path)))
    return new Error(`${label} is a link to ${displayPath(realPath, cwd)}, which does not exist.`);
  const meant = shorter.find((_candidate, at) => statuses[at]);
  const hint = meant
    ? ` Did you mean ${meant}?`
    : didYouMean(
        basename(path),
        siblings.slice(0, 2000).map((entry) => entry.name),
      );
  return new Error(`${label} does not exist.${spelledOut(hint)}`);
}

/** Tells, by its path from `folder`, a file that rules keep out of searches and listings. */
export function hiddenIn(folder: Location, context: Context): (relativePath: string) => boolean {
  const isHidden = context.gate.hiddenUnder(folder.realPath);
  return (relativePath) => isHidden(join(folder.path, relativePath)) || isHidden(join(folder.realPath, relativePath));
}
