import { type HttpResponse, send } from '../../host/http.ts';
import type { Environment } from '../../host/supervisor.ts';
import { isObject, tryParseJson, UsageError } from '../../util/index.ts';

const MAX_REDIRECTS = 5;
const MAX_LISTING_BYTES = 16 * 1024 ** 2;
/** A name that could lead out of the folder that it is saved in is no file of ours. */
const PLAIN_PATH = /^(?:\w[\w.-]*\/)*\w[\w.-]*$/;

export interface HubFile {
  repository: string;
  path: string;
  size: number;
  /** A large file has a SHA-256 of its content, and a small one its git blob id. */
  digest: { kind: 'sha256' | 'git'; hex: string };
}

/** The hub has no such repository or file, or will not give it to this user. */
export class RefusedError extends Error {}

/** Hugging Face, or the mirror in `HF_ENDPOINT`. */
export class Hub {
  readonly #base: URL;
  readonly #env: Environment;

  constructor(env: Environment) {
    const base = `${(env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '')}/`;
    if (!/^https?:/.test(base) || !URL.canParse(base))
      throw new UsageError('HF_ENDPOINT must start with http:// or https://.');
    this.#base = new URL(base);
    this.#env = env;
  }

  get host(): string {
    return this.#base.host;
  }

  async list(repository: string, signal: AbortSignal): Promise<HubFile[]> {
    const response = await this.#get(`api/models/${repository}/tree/main?recursive=true`, repository, {}, signal);
    const entries = tryParseJson((await response.read(MAX_LISTING_BYTES)).toString());
    if (!Array.isArray(entries)) throw new Error(`${this.host} did not answer with a list of files.`);
    return entries.filter(isObject).flatMap(({ type, path, size, oid, lfs }): HubFile | [] => {
      if (type !== 'file' || typeof path !== 'string' || !PLAIN_PATH.test(path) || typeof size !== 'number') return [];
      const digest = isObject(lfs)
        ? { kind: 'sha256' as const, hex: String(lfs.oid) }
        : { kind: 'git' as const, hex: String(oid) };
      return { repository, path, size, digest };
    });
  }

  /** The status is 206 when the content starts at `offset`, and 200 when the server sends all of it regardless. */
  open({ repository, path }: HubFile, offset: number, signal: AbortSignal): Promise<HttpResponse> {
    return this.#get(
      `${repository}/resolve/main/${path}`,
      repository,
      offset > 0 ? { range: `bytes=${offset}-` } : {},
      signal,
    );
  }

  async #get(
    route: string,
    repository: string,
    headers: Record<string, string>,
    signal: AbortSignal,
  ): Promise<HttpResponse> {
    const token = this.#env.HF_TOKEN?.trim();
    let url = new URL(route, this.#base);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops += 1) {
      // Files come from a content network, which must not be given the token.
      const credentials = token && url.origin === this.#base.origin ? { authorization: `Bearer ${token}` } : undefined;
      const response = await send(url, { env: this.#env, signal, headers: { ...headers, ...credentials } });
      const { status, redirect } = response;
      if (status === 200 || status === 206) return response;
      response.close();
      if ([401, 403, 404].includes(status))
        throw new RefusedError(`${this.host} does not give out ${repository} (${status}).`);
      if (!redirect) throw new Error(`${url.host} answered ${status}.`);
      url = redirect;
    }
    throw new Error(`${this.host} redirects without end.`);
  }
}
