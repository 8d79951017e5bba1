import type { Context } from '../../../plugin/index.ts';
import { absolutePath, oneLine, UsageError, withoutPasswords } from '../../../util/index.ts';

export const PACKAGE = 'harness-code';

export type Source =
  /** `url` is as git takes it. */
  | { kind: 'git'; url: string; ref?: string }
  | { kind: 'download'; url: string }
  /** A tarball, or a folder that was copied. */
  | { kind: 'path'; path: string };

/**
 * Reads what npm calls a package's spec. A name, a version or a registry's tarball gives `undefined`: the package is
 * private, so what a registry holds under its name is a stranger's.
 */
export function sourceOf(spec: string, cwd: string, home: string): Source | undefined {
  const [address = '', ref] = spec.split('#');
  if (/^git(?:\+(?:https?|ssh|file))?:\/\/[^-]/.test(address) && !ref?.startsWith('-')) {
    // npm also takes git+ssh://git@host:owner/name, which git knows only without the scheme.
    const url = address.replace(/^git\+/, '').replace(/^ssh:\/\/(?=[^/]+:(?!\d+\/))/, '');
    return { kind: 'git', url, ref: ref || undefined };
  }
  if (/^https?:\/\//.test(spec)) return spec.includes(`/${PACKAGE}/-/`) ? undefined : { kind: 'download', url: spec };
  if (/^(?:file:|[.~/]|[a-z]:[\\/])|^[^:]*\.(?:tgz|tar\.gz)$/i.test(spec))
    return { kind: 'path', path: absolutePath(spec.replace(/^file:(?:\/\/(?=\/))?/, ''), cwd, home) };
  return undefined;
}

/** The inverse of `sourceOf`. */
export function specOf(source: Source): string {
  if (source.kind === 'path') return `file:${source.path}`;
  if (source.kind === 'download') return source.url;
  const url = source.url.includes('://') ? source.url : `ssh://${source.url}`;
  return `${url.startsWith('git:') ? '' : 'git+'}${url}${source.ref ? `#${source.ref}` : ''}`;
}

export const nameOf = (source: Source): string =>
  source.kind === 'path' ? source.path : withoutPasswords(specOf(source));

export function givenSource(spec: string, { setup }: Context): Source {
  const source = sourceOf(spec, setup.remote ? setup.home : setup.cwd, setup.home);
  if (source) return source;
  throw new UsageError(
    `"${oneLine(withoutPasswords(spec), 80)}" is not a path, a git+ URL or a tarball's URL. harness is in no registry.`,
  );
}
