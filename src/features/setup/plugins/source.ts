// Where a plugin or a marketplace comes from, in the form of Claude Code's `source` objects.

import { type Context, localCwd } from '../../../plugin/index.ts';
import { absolutePath, type JsonObject, withoutPasswords } from '../../../util/index.ts';
import { textOf } from './folder.ts';
import { quoted } from './names.ts';

const GITHUB_REPO = /^\w[\w.-]*\/[\w.-]+$/;
const GIT_URL = /^(?:(?:https?|ssh|git|file):\/\/[^-]|\w[\w.-]*@\w[\w.-]*:[^:]|\/)/;

/** What a person typed: a folder, `owner/repo` or a git URL, the last two with an optional `#ref`. */
export async function parseSource(text: string, { local, setup }: Context): Promise<JsonObject> {
  const path = absolutePath(text, localCwd(setup), setup.home);
  const kind = (await local.stat(path))?.kind;
  if (kind === 'file') return { source: 'file', path };
  if (kind) return path.endsWith('.git') ? { source: 'git', url: path } : { source: 'directory', path };
  const [address = '', ref] = text.split('#');
  if (GITHUB_REPO.test(address)) return { source: 'github', repo: address, ref };
  if (GIT_URL.test(address) && !address.startsWith('/')) return { source: 'git', url: address, ref };
  throw new Error(`${quoted(text)} is not a folder, a git URL or a GitHub owner/repo.`);
}

export const isLocal = ({ source }: JsonObject): boolean => source === 'directory' || source === 'file';

export function gitUrlOf({ repo, url }: JsonObject): string {
  const address = textOf(url ?? repo) ?? '';
  if (GITHUB_REPO.test(address)) return `https://github.com/${address.replace(/\.git$/, '')}.git`;
  if (GIT_URL.test(address)) return address;
  throw new Error(`${quoted(withoutPasswords(address))} is not a git URL.`);
}

export function describeSource({ repo, url, package: name, path, ref, sha, version }: JsonObject): string {
  const place = [repo ?? url ?? name, path].filter(Boolean).join(' ');
  return withoutPasswords([place, sha ?? ref ?? version].filter(Boolean).join(' at '));
}
