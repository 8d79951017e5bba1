import { ConnectionFailure } from './failures.ts';

/** The most that a head, or any line that frames the body, may hold. */
const MAX_HEAD_CHARS = 64 * 1024;
/** These are no lists, though a gateway may add its own to the server's. */
const SINGLE = ['content-type', 'location', 'retry-after'];

export interface Head {
  status: number;
  /** Names are in lower case. The values of a repeated list are joined by commas. */
  headers: Record<string, string>;
}

export interface ResponseListener {
  onHead(head: Head): void;
  /** Is given all of the body that one read held, however many chunks that was. Without it, the head is the end. */
  onBody?(bytes: Buffer): void;
}

const notHttp = (): Error => new ConnectionFailure('its answer is not valid HTTP');

type Part = 'status' | 'header' | 'body' | 'chunk size' | 'chunk' | 'trailer' | 'nothing';

/** Reads one HTTP/1.1 response (RFC 9112), in whatever pieces it arrives. */
export class ResponseReader {
  readonly #listener: ResponseListener;
  #expected: Part = 'status';
  #head: Head = { status: 0, headers: {} };
  #headChars = 0;
  /** How many bytes of the body come before the next line. */
  #owed = 0;
  #unread = '';
  #isKeptAlive = false;

  constructor(listener: ResponseListener) {
    this.#listener = listener;
  }

  get hasBegun(): boolean {
    return this.#head.status > 0;
  }

  get isComplete(): boolean {
    return this.#expected === 'nothing';
  }

  /** The body has no stated length, so it is whole when the connection closes. */
  get endsWithConnection(): boolean {
    return this.#owed === Number.POSITIVE_INFINITY;
  }

  get leavesConnectionUsable(): boolean {
    return this.isComplete && this.#isKeptAlive && this.#unread === '';
  }

  /** Throws a `ConnectionFailure`, or what the listener throws. */
  feed(bytes: Buffer): void {
    // A character for each byte: strings are cut and joined more cheaply than buffers.
    const text = this.#unread + bytes.toString('latin1');
    let body = '';
    let at = 0;
    while (at < text.length && !this.isComplete) {
      if (this.#owed > 0) {
        const piece = text.slice(at, at + this.#owed);
        body += piece;
        at += piece.length;
        this.#owed -= piece.length;
        if (this.#owed === 0 && this.#expected === 'body') this.#expected = 'nothing';
      } else {
        const end = text.indexOf('\n', at);
        if (end < 0) break;
        this.#takeLine(text.slice(at, end).trimEnd());
        at = end + 1;
      }
    }
    this.#unread = text.slice(at);
    if (body !== '') this.#listener.onBody?.(Buffer.from(body, 'latin1'));
    if (!this.isComplete && this.#headChars + this.#unread.length > MAX_HEAD_CHARS) throw notHttp();
    // A binary protocol may never end its first line.
    if (this.#expected === 'status' && !/^(?:H|\r?$)/.test(this.#unread)) throw notHttp();
  }

  #takeLine(line: string): void {
    switch (this.#expected) {
      case 'chunk size':
        if (!/^0*[\da-f]{1,12}\s*(?:;|$)/i.test(line)) throw notHttp();
        this.#owed = Number.parseInt(line, 16);
        this.#expected = this.#owed > 0 ? 'chunk' : 'trailer';
        return;
      case 'chunk':
        if (line !== '') throw notHttp();
        this.#expected = 'chunk size';
        return;
      case 'trailer':
        if (line === '') this.#expected = 'nothing';
        return;
      default:
        this.#headChars += line.length + 1;
        if (this.#expected === 'status') this.#takeStatus(line);
        else if (line === '') this.#endHead();
        else this.#takeHeader(line);
    }
  }

  #takeStatus(line: string): void {
    if (line === '') return;
    const [, minor, status] = /^HTTP\/1\.(\d) (\d{3})(?: |$)/.exec(line) ?? [];
    if (!status) throw notHttp();
    this.#head = { status: Number(status), headers: Object.create(null) };
    this.#isKeptAlive = minor !== '0';
    this.#expected = 'header';
  }

  #takeHeader(line: string): void {
    const colon = line.indexOf(':');
    if (colon < 1) throw notHttp();
    const { headers } = this.#head;
    const [name, value] = [line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trimStart()];
    if (!(name in headers)) headers[name] = value;
    else if (!SINGLE.includes(name)) headers[name] += `, ${value}`;
  }

  #endHead(): void {
    const { status, headers } = this.#head;
    // Such as `100 Continue`, which the real answer follows.
    if (status < 200) {
      this.#expected = 'status';
      return;
    }
    if (/\bclose\b/i.test(headers.connection ?? '')) this.#isKeptAlive = false;
    const [coding, length] = [headers['transfer-encoding'], headers['content-length']];
    if (status === 204 || status === 304 || !this.#listener.onBody) this.#expected = 'nothing';
    else if (/\bchunked$/i.test(coding ?? '')) this.#expected = 'chunk size';
    else {
      this.#owed = coding || length === undefined ? Number.POSITIVE_INFINITY : lengthIn(length);
      this.#expected = this.#owed > 0 ? 'body' : 'nothing';
    }
    this.#listener.onHead(this.#head);
  }
}

function lengthIn(header: string): number {
  if (!/^\d{1,15}$/.test(header)) throw notHttp();
  return Number(header);
}
