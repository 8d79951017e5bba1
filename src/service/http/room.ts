import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { ImagePart, SessionEvent } from '../client.ts';
import type { LiveConversation } from '../conversation.ts';
import { kindOf, type Message, messageIn } from '../message.ts';
import type { LiveSession } from '../session.ts';
import { Follower, type FollowOptions, frameOf } from './follower.ts';
import { LogFeed } from './log-feed.ts';
import type { Outgoing } from './protocol.ts';
import { Refusal } from './refusal.ts';
import { stateOf } from './state.ts';

const MAX_FOLLOWERS = 200;
const MAX_WAITING = 100;
/** Shows each end that the other is still there. */
const HEARTBEAT_MS = 15_000;

/** A live session and the clients that follow it. They stay together when a command switches the session. */
export class Room {
  readonly key = randomBytes(6).toString('hex');
  readonly live: LiveSession;
  readonly followers = new Set<Follower>();
  /** What clients call the messages that they sent. */
  readonly refs = new WeakMap<Message, string | undefined>();
  conversation: LiveConversation;
  log: LogFeed;
  returned: string[] = [];
  lastSeenAt = Date.now();
  /** Whether a client has done more than look. */
  wasUsed = false;
  /** The JSON of each field of the state, as the followers have it. */
  readonly #told = new Map<string, string>();
  readonly #heartbeat = setInterval(() => this.broadcast(':\n\n'), HEARTBEAT_MS).unref();
  readonly #stopWatching: () => void;
  #stopListening: () => void;
  #due: NodeJS.Immediate | undefined;

  constructor(live: LiveSession) {
    if (!live.conversation) throw new Error('There is no session yet.');
    this.live = live;
    this.conversation = live.conversation;
    this.log = new LogFeed(this.conversation.session);
    this.#stopListening = this.#listen();
    this.#stopWatching = live.changes.add(() => this.#onChange());
  }

  get id(): string {
    return this.conversation.session.id;
  }

  follow(response: ServerResponse, options: FollowOptions): void {
    if (this.followers.size >= MAX_FOLLOWERS) throw new Refusal(503, `A session takes ${MAX_FOLLOWERS} clients.`);
    if (options.after > this.log.position) throw new Refusal(400, `The log ends at ${this.log.position}.`);
    // It left while the session was opening.
    if (response.destroyed) return;
    const follower = new Follower(this, response, options);
    response.on('close', () => {
      this.followers.delete(follower);
      this.lastSeenAt = Date.now();
    });
    this.#tellState();
    this.followers.add(follower);
    follower.catchUp();
  }

  submit({ text, waits = false, ref }: Outgoing, images: ImagePart[]): void {
    const tooLong = this.conversation.session.tooLong([{ type: 'text', text }]);
    if (tooLong) throw new Refusal(413, tooLong);
    const message = messageIn(text);
    if (images.length > 0 && kindOf(message, this.conversation.session.context) !== 'turn')
      throw new Refusal(400, 'Images go with a message, not with a command.');
    if (this.live.outbox.size >= MAX_WAITING) throw new Refusal(503, `${MAX_WAITING} messages are waiting already.`);
    const giveBack = (): void => {
      if (ref) this.returned = [...this.returned, ref].slice(-MAX_WAITING);
      this.#onChange();
    };
    this.wasUsed = true;
    const whole = { ...message, images: Promise.resolve(images), giveBack };
    this.refs.set(whole, ref);
    this.live.submit(whole, { waits });
  }

  broadcast(frame: string): void {
    for (const follower of this.followers) follower.send(frame);
  }

  /** All that is neither in the log nor a remark. Changes that are still to be told follow it as usual. */
  snapshot(): string {
    const state = Array.from(this.#told, ([field, json]) => [field, JSON.parse(json)]);
    return frameOf('state', Object.fromEntries(state)) + this.#partials();
  }

  close(): void {
    clearInterval(this.#heartbeat);
    clearImmediate(this.#due);
    this.#stopWatching();
    this.#stopListening();
    for (const follower of this.followers) follower.drop();
  }

  #listen(): () => void {
    const { session, liveState } = this.conversation;
    const stops = [session.subscribe((event) => this.#onEvent(event)), liveState.onRemark.add(() => this.#advance())];
    return () => {
      for (const stop of stops) stop();
    };
  }

  #onEvent(event: SessionEvent): void {
    if (event.type === 'delta') {
      if (event.kind !== 'call') this.broadcast(frameOf('delta', { kind: event.kind, text: event.text }));
    } else if (event.type === 'output') this.broadcast(frameOf('output', { callId: event.callId, text: event.text }));
    else {
      if ('seq' in event) this.log.add(event);
      this.#advance();
      if (event.type === 'request' || event.type === 'retry') this.broadcast(this.#partials());
      this.#onChange();
    }
  }

  #advance(): void {
    for (const follower of this.followers) follower.advance();
  }

  #partials(): string {
    const { reply, outputs } = this.conversation.liveState;
    return frameOf('partials', { reply, outputs: Object.fromEntries(outputs) });
  }

  #onChange(): void {
    const { conversation } = this.live;
    if (conversation && conversation !== this.conversation) this.#switchTo(conversation);
    if (this.followers.size === 0) return;
    this.#due ??= setImmediate(() => {
      this.#due = undefined;
      this.#tellState();
    });
  }

  #switchTo(conversation: LiveConversation): void {
    this.#stopListening();
    this.conversation = conversation;
    this.log = new LogFeed(conversation.session);
    this.#stopListening = this.#listen();
    this.#takeChanges();
    for (const follower of this.followers) follower.catchUp();
  }

  #tellState(): void {
    const changes = this.#takeChanges();
    if (changes.length > 0) this.broadcast(frameOf('state', Object.fromEntries(changes)));
  }

  #takeChanges(): [string, unknown][] {
    return Object.entries(stateOf(this)).filter(([field, value]) => {
      const json = JSON.stringify(value);
      return json !== this.#told.get(field) && this.#told.set(field, json);
    });
  }
}
