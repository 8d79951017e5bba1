import type { Host } from '../../core/host.ts';
import { fromShell, hostPath } from '../../util/index.ts';
import { type Arg, ONE, PIPE, SET, STAR } from './words.ts';

const MAX_MATCHES = 5000;
const MAX_PATH_CHARS = 4096;
const STREAMS = [
  '/dev/null',
  '/dev/zero',
  '/dev/random',
  '/dev/urandom',
  '/dev/stdin',
  '/dev/stdout',
  '/dev/stderr',
  PIPE,
];
/** These lead elsewhere for the command than they do for us. */
const PER_PROCESS = /(?:^|\/)(?:proc\/+(?:thread-)?self|dev\/+fd)\//;
/** A set that matches nothing is passed on as it was written, and may then name a file. */
const WILDCARDS: Record<string, string> = { [STAR]: '.*', [ONE]: '.{1,4}', [SET]: '(?:.{1,4}|\\[.*\\])' };

export interface ResolvedPath {
  path: string;
  realPath: string;
}

/** The operands of one command line, as the files now are. */
export class PathResolver {
  /** Why they can't all be known. */
  doubt: string | undefined;
  readonly #host: Host;
  #budget = MAX_MATCHES;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Where the arguments lead from any of the folders. With `existing`, those that name nothing are left out. */
  async places(args: readonly Arg[], cwds: readonly string[], which: 'existing' | 'all'): Promise<ResolvedPath[]> {
    const places: ResolvedPath[] = [];
    for (const arg of args) {
      const { value } = arg;
      if (!value || value.length > MAX_PATH_CHARS || STREAMS.includes(value)) continue;
      const named = fromShell(value, cwds[0] ?? '');
      for (const cwd of hostPath.isAbsolute(named) ? [''] : cwds) {
        // Joined as it stands: after a link, `..` does not lead back.
        for (const path of await this.#matches(cwd, named, arg)) {
          if (PER_PROCESS.test(path)) this.doubt ??= `where ${arg.text} leads is not known`;
          if (which === 'existing' && !(await this.#host.stat(path).catch(() => undefined))) continue;
          const realPath = await this.#host.realPath(path).catch(() => undefined);
          if (realPath) places.push({ path: hostPath.resolve(path), realPath });
          else this.doubt ??= `where ${arg.text} leads is not known`;
        }
      }
    }
    return places;
  }

  async #matches(cwd: string, value: string, arg: Arg): Promise<string[]> {
    const unmatched = (cwd && `${cwd}/`) + value.replaceAll('\0', '');
    if (!value.includes('\0')) return [unmatched];
    let paths = [cwd];
    for (const [at, segment] of value.split('/').entries()) {
      if (at === 0 && segment === '') continue;
      const next: string[] = [];
      for (const folder of paths) {
        const names = segment.includes('\0') ? await this.#namesIn(folder || '/', segment) : [segment];
        // The shell hands a name on as it is: the program may take it for a flag, and it may not be valid text.
        const isAwkward = (name: string): boolean =>
          (at === 0 && name.startsWith('-')) ||
          name.includes('\ufffd') ||
          (arg.isSplit === true && /[\s*?[]/.test(name));
        if (segment.includes('\0') && names.some(isAwkward))
          this.doubt ??= `${arg.text} matches a file with an awkward name`;
        next.push(...names.map((name) => (at === 0 && !cwd ? name : `${folder}/${name}`)));
      }
      paths = next;
    }
    return paths.length > 0 ? paths : [unmatched];
  }

  async #namesIn(folder: string, segment: string): Promise<string[]> {
    const source = segment.replace(
      /\0[*?[]|[^\w]/g,
      (piece) => WILDCARDS[piece] ?? `\\u${piece.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    const pattern = new RegExp(`^${source.replace(/(?:\.\*)+/g, '.*')}$`, 's');
    const entries =
      this.#budget > 0 && segment.split('\0').length < 8 ? await this.#host.list(folder).catch(() => []) : undefined;
    const names = ['..', ...(entries ?? []).map(({ name }) => name)].filter(
      (name) => (segment.startsWith('.') || !name.startsWith('.')) && pattern.test(name),
    );
    this.#budget -= names.length;
    if (entries && this.#budget >= 0) return names;
    this.doubt ??= 'a pattern matches too many files to check';
    return [];
  }
}
