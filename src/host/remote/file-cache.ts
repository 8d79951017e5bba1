import type { FolderEntry, PathStatus } from '../../core/host.ts';
import { type Deferred, deferred, foldersUp } from '../../util/index.ts';
import type { Request } from './channel.ts';
import { faultFrom } from './faults.ts';
import type { Link } from './link.ts';
import { type Described, parseEntries, parseStatuses } from './parse.ts';

/** Others change files too, so no answer is kept for longer than this. */
const FRESH_MS = 1000;
/** A file up to this size is fetched with the first question about its path, since it is usually read next. */
const PEEK_BYTES = 256 * 1024;
const MAX_REMEMBERED_QUESTIONS = 400;
/** Keeps a command line well within what systems allow. */
const MAX_LOOK_CHARS = 60_000;

/** A kind of question, a colon, and a path. */
type Question = `${'real' | 'status' | 'list' | 'target' | 'sockets'}:${string}`;

export interface Peek {
  realPath: string;
  bytes: Buffer;
}

/** What has been learnt since files last may have changed. */
class Generation {
  readonly answers = new Map<Question, Promise<unknown>>();
  readonly peeks = new Map<string, Promise<Peek | undefined>>();
  readonly asked = new Set<Question>();
  readonly occasion: string;
  expiresAt = Number.POSITIVE_INFINITY;

  constructor(occasion: string) {
    this.occasion = occasion;
  }
}

/**
 * Answers questions about far files in few round trips. Questions of one moment travel together, answers are kept
 * until something may have changed, and the first question on an occasion brings along those of the last such occasion.
 */
export class FileCache {
  readonly #link: Link;
  readonly #lastQuestions = new Map<string, ReadonlySet<Question>>();
  #generation = new Generation('');
  /** The paths to resolve and to describe in the next batch. */
  #waiting: { generation: Generation; question: Question; answer: Deferred<unknown> }[] = [];

  constructor(link: Link) {
    this.#link = link;
  }

  forget(occasion = this.#generation.occasion): void {
    const { asked, occasion: past } = this.#generation;
    if (asked.size > 0) this.#lastQuestions.set(past, asked);
    this.#generation = new Generation(occasion);
  }

  /** Drops the answers about one path and the folders above it, after a change to that path alone. */
  forgetPath(path: string): void {
    const { answers, peeks } = this.#generation;
    peeks.delete(path);
    for (const each of foldersUp(path))
      for (const kind of ['status', 'list'] as const) answers.delete(`${kind}:${each}`);
  }

  /** Fetches what a tool or a checkpoint is about to ask of a path: the folders above it, and its content. */
  expect(path: string): void {
    const generation = this.#current();
    const isNew = !generation.answers.has(`real:${path}`);
    for (const each of foldersUp(path)) this.#fetch(`real:${each}`, generation);
    if (isNew) generation.peeks.set(path, this.#peek(path));
  }

  async realPath(path: string): Promise<string> {
    const real = await this.#ask<string>(`real:${path}`);
    if (!real.startsWith('/')) throw faultFrom(real, path);
    return real;
  }

  /** The status of the path itself, not of what a link leads to. */
  async status(path: string): Promise<PathStatus | undefined> {
    return (await this.#ask<Described | undefined>(`status:${path}`))?.status;
  }

  list(path: string): Promise<FolderEntry[]> {
    return this.#ask(`list:${path}`);
  }

  target(link: string): Promise<string> {
    return this.#ask(`target:${link}`);
  }

  /** The lines of `/proc/net/unix` that have a path. */
  sockets(): Promise<string> {
    return this.#ask('sockets:');
  }

  /** What is known already of a file that is about to be read or written. */
  async known(path: string): Promise<{ bytes?: Buffer; isReal: boolean }> {
    const { answers, peeks } = this.#current();
    const [real, peek] = await Promise.all([answers.get(`real:${path}`)?.catch(() => {}), peeks.get(path)]);
    return { bytes: peek?.realPath === real ? peek?.bytes : undefined, isReal: real === path };
  }

  /** What a caller has been told of a file from memory, which must still hold when it acts on that. Empty if nothing. */
  async stampOf(realPath: string): Promise<string> {
    const { asked, answers } = this.#generation;
    const answer = asked.has(`status:${realPath}`) && answers.get(`status:${realPath}`);
    return answer ? (((await answer) as Described | undefined)?.stamp ?? 'absent') : '';
  }

  #current(): Generation {
    if (Date.now() > this.#generation.expiresAt) this.forget();
    return this.#generation;
  }

  #ask<T>(question: Question): Promise<T> {
    const generation = this.#current();
    if (generation.asked.size === 0)
      for (const usual of this.#lastQuestions.get(generation.occasion) ?? []) this.#fetch(usual, generation);
    if (generation.asked.size < MAX_REMEMBERED_QUESTIONS) generation.asked.add(question);
    return this.#fetch(question, generation) as Promise<T>;
  }

  #fetch(question: Question, generation: Generation): Promise<unknown> {
    const known = generation.answers.get(question);
    if (known) return known;
    const answer = this.#send(question, generation);
    generation.answers.set(question, answer);
    const startClock = (): void => {
      generation.expiresAt = Math.min(generation.expiresAt, Date.now() + FRESH_MS);
    };
    answer.then(startClock, startClock);
    return answer;
  }

  async #send(question: Question, generation: Generation): Promise<unknown> {
    const [kind, path] = split(question);
    const text = async (request: Request): Promise<string> => String((await this.#link.ask(request, path))[0]);
    if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.');
    if (kind === 'list') return parseEntries(await text(['list', path]));
    if (kind === 'target') return (await text(['readlink', path])).slice(0, -1);
    if (kind === 'sockets') return text(['sockets']);
    const answer = deferred<unknown>();
    if (this.#waiting.push({ generation, question, answer }) === 1) setImmediate(() => this.#flush());
    return answer.promise;
  }

  #flush(): void {
    const waiting = this.#waiting.splice(0);
    for (let [from, to, size] = [0, 0, 0]; from < waiting.length; [from, size] = [to, 0]) {
      for (; to < waiting.length && size < MAX_LOOK_CHARS; to += 1) size += waiting[to]?.question.length ?? 0;
      const batch = waiting.slice(from, to);
      const pathsOf = (wanted: string): string[] =>
        batch.map(({ question }) => split(question)).flatMap(([kind, path]) => (kind === wanted ? path : []));
      this.#look(pathsOf('real'), pathsOf('status')).then(
        ({ reals, statusOf }) => {
          for (const { generation, question, answer } of batch) {
            const [kind, path] = split(question);
            const real = reals.get(path) ?? path;
            if (kind === 'real')
              for (const end of [path, real]) generation.answers.set(`status:${end}`, Promise.resolve(statusOf(end)));
            if (kind === 'real' && real.startsWith('/')) generation.answers.set(`real:${real}`, Promise.resolve(real));
            answer.resolve(kind === 'real' ? real : statusOf(path));
          }
        },
        (error: unknown) => {
          for (const { answer } of batch) answer.reject(error);
        },
      );
    }
  }

  async #look(
    toResolve: string[],
    toDescribe: string[],
  ): Promise<{ reals: Map<string, string>; statusOf(path: string): Described | undefined }> {
    // Two slashes start each record of the answer.
    const plain = (path: string): string => path.replace(/\/{2,}/g, '/');
    const paths = [...toResolve, ...toDescribe].map(plain);
    const [resolved = '', described = ''] = (await this.#link.ask(['look', `${toResolve.length}`, ...paths])).map(
      String,
    );
    const [reals, statuses] = [resolved.split('\0'), parseStatuses(described)];
    return {
      reals: new Map(toResolve.map((path, at) => [path, reals[at] ?? ''])),
      statusOf: (path) => statuses.get(plain(path)),
    };
  }

  async #peek(path: string): Promise<Peek | undefined> {
    const [bytes, real] = await this.#link.ask(['peek', path, `${PEEK_BYTES + 1}`]).catch(() => []);
    return bytes && bytes.length <= PEEK_BYTES ? { bytes, realPath: String(real) } : undefined;
  }
}

function split(question: Question): [kind: string, path: string] {
  const colon = question.indexOf(':');
  return [question.slice(0, colon), question.slice(colon + 1)];
}
