import type { ServerResponse } from 'node:http';
import type { LiveConversation } from '../conversation.ts';
import type { LogFeed } from './log-feed.ts';
import type { Remark, StreamEvents } from './protocol.ts';

/** With this much unsent, a client is behind: it is sent nothing more until that has gone. */
const MAX_UNSENT_BYTES = 256 * 1024;
/** A client that is behind is dropped after this long, or once it has missed this much. */
const MAX_STALL_MS = 60_000;
const MAX_MISSED_CHARS = 4 * 1024 * 1024;
/** A write for each event of a long log would take longer than all else in opening it. */
const BATCH_CHARS = 64 * 1024;

export function frameOf<Name extends keyof StreamEvents>(name: Name, data: StreamEvents[Name], id?: number): string {
  return `event: ${name}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;
}

export interface FollowOptions {
  /** The sequence number that the client has. */
  after: number;
  /** The stream ends once the client has caught up. */
  isOnce: boolean;
}

/** What a follower reads of its room. All but `key` changes when a command switches the session. */
interface Followed {
  readonly key: string;
  readonly id: string;
  readonly log: LogFeed;
  readonly conversation: LiveConversation;
  snapshot(): string;
}

/** One client's stream. Nothing is queued for it and nothing waits for it: if it falls behind, it catches up later. */
export class Follower {
  readonly #room: Followed;
  readonly #response: ServerResponse;
  readonly #isOnce: boolean;
  #seq: number;
  #lastRemark: Remark | undefined;
  #session: string | undefined;
  #stall: { timer: NodeJS.Timeout; missed: number } | undefined;

  constructor(room: Followed, response: ServerResponse, { after, isOnce }: FollowOptions) {
    this.#room = room;
    this.#response = response;
    this.#isOnce = isOnce;
    this.#seq = after;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.on('close', () => clearTimeout(this.#stall?.timer));
    response.on('drain', () => {
      if (!this.#stall) return;
      clearTimeout(this.#stall.timer);
      this.#stall = undefined;
      this.catchUp();
    });
  }

  /** For what `catchUp` makes up for. */
  send(frame: string): void {
    if (this.#hasRoom()) this.#response.write(frame);
    else if (this.#stall) {
      this.#stall.missed += frame.length;
      if (this.#stall.missed > MAX_MISSED_CHARS) this.drop();
    }
  }

  /** Sends what the log and the remarks have gained. Says whether there was room for it all. */
  advance(): boolean {
    if (!this.#hasRoom()) return false;
    const { log, conversation } = this.#room;
    let frames = '';
    for (const event of log.after(this.#seq)) {
      frames += frameOf('log', event, event.seq);
      this.#seq = event.seq;
      if (frames.length < BATCH_CHARS) continue;
      this.#response.write(frames);
      frames = '';
      if (!this.#hasRoom()) return false;
    }
    if (frames) this.#response.write(frames);
    const { remarks } = conversation.liveState;
    for (const remark of remarks.slice(remarks.indexOf(this.#lastRemark as Remark) + 1)) {
      if (!this.#hasRoom()) return false;
      this.#response.write(frameOf('remark', remark));
      this.#lastRemark = remark;
    }
    return true;
  }

  catchUp(): void {
    if (!this.#hasRoom()) return;
    const room = this.#room;
    if (this.#session !== room.id) {
      if (this.#session) this.#seq = 0;
      this.#session = room.id;
      this.#response.write(frameOf('session', { id: room.id, room: room.key }, this.#seq));
    }
    if (!this.advance()) return;
    this.#response.write(room.snapshot());
    if (this.#isOnce) this.#response.end();
  }

  drop(): void {
    this.#response.destroy();
  }

  #hasRoom(): boolean {
    const response = this.#response;
    if (response.destroyed || response.writableEnded) return false;
    if (response.writableLength > MAX_UNSENT_BYTES)
      this.#stall ??= { timer: setTimeout(() => this.drop(), MAX_STALL_MS), missed: 0 };
    return !this.#stall;
  }
}
