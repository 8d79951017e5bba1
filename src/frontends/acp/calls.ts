import { randomUUID } from 'node:crypto';
import type { PermissionOption } from '@agentclientprotocol/sdk';
import type { Approval, ApprovalRequest, SessionEvent } from '../../service/client.ts';
import { foldRedraws, tailOf } from '../../util/index.ts';
import { cardOf, requestCard, resultCard } from './cards.ts';
import type { Card, Editor } from './editor.ts';
import { asContent, fenced } from './markdown.ts';

const MAX_LIVE_CHARS = 8 * 1024;

interface Open {
  /** The end of what it has printed. */
  output: string;
  isSending: boolean;
}

/** The cards of a session's calls, from approval to result. */
export class Calls {
  readonly #editor: Editor;
  /** The model's calls that have no result yet. */
  readonly #asked = new Set<string>();
  readonly #open = new Map<string, Open>();

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  onEvent(event: SessionEvent): void {
    if (event.type === 'assistant') {
      for (const part of event.message.content) if (part.type === 'call') this.#asked.add(part.id);
    } else if (event.type === 'call') {
      // What an extension looks up for itself is its own business.
      const isLookup = event.aside && event.decision.allowed && event.effects.every(({ kind }) => kind === 'read');
      if (!isLookup) this.#show(event.callId, { ...cardOf(event, this.#editor), status: 'in_progress' });
    } else if (event.type === 'output') this.#onOutput(event.callId, event.text);
    else if (event.type === 'result') {
      const { callId } = event.message;
      // A call that could not be prepared never reached the gate.
      if (this.#asked.delete(callId) && !this.#open.has(callId)) this.#show(callId, { title: event.tool });
      this.#finish(callId, resultCard(event, this.#editor));
    }
  }

  async approve(request: ApprovalRequest): Promise<Approval> {
    const { sessionId } = this.#editor;
    // A subagent's call has its result elsewhere, so its card ends with the answer.
    const isFollowed = !request.agent && this.#asked.has(request.callId);
    const toolCallId = isFollowed ? request.callId : randomUUID();
    const card: Card = { ...requestCard(request, this.#editor), status: 'pending' };
    const options: PermissionOption[] = [
      { optionId: 'once', kind: 'allow_once', name: 'Allow' },
      ...request.always.map(
        (label, at): PermissionOption => ({ optionId: `always-${at}`, kind: 'allow_always', name: `Always: ${label}` }),
      ),
      { optionId: 'reject', kind: 'reject_once', name: 'Reject' },
    ];
    this.#show(toolCallId, card);
    let allow = false;
    try {
      const question = { sessionId, toolCall: { toolCallId, ...card }, options };
      const { outcome } = await this.#editor.ask('session/request_permission', question, request.signal);
      const at = options.findIndex(({ optionId }) => outcome.outcome === 'selected' && optionId === outcome.optionId);
      allow = options[at]?.kind.startsWith('allow') === true;
      return { allow, always: at - 1 };
    } finally {
      if (!isFollowed) this.#finish(toolCallId, { status: allow ? 'completed' : 'failed' });
    }
  }

  /** Ends the model's calls that will have no result. */
  settle(): void {
    for (const callId of this.#asked) this.#finish(callId, { status: 'failed' });
    this.#asked.clear();
  }

  #show(toolCallId: string, card: Card): void {
    const isNew = !this.#open.has(toolCallId);
    if (isNew) this.#open.set(toolCallId, { output: '', isSending: false });
    void this.#editor.showCard(toolCallId, card, isNew);
  }

  #finish(toolCallId: string, card: Partial<Card>): void {
    if (this.#open.delete(toolCallId))
      void this.#editor.update({ sessionUpdate: 'tool_call_update', toolCallId, ...card });
  }

  /** Each update replaces the last, so an editor that reads slowly is sent only the latest. */
  async #onOutput(toolCallId: string, text: string): Promise<void> {
    const open = this.#open.get(toolCallId);
    if (!open) return;
    open.output = tailOf(open.output + text, MAX_LIVE_CHARS);
    if (open.isSending) return;
    open.isSending = true;
    for (let sent = ''; sent !== open.output && this.#open.has(toolCallId); ) {
      sent = open.output;
      const content = [asContent(fenced(foldRedraws(sent)))];
      await this.#editor.update({ sessionUpdate: 'tool_call_update', toolCallId, content });
    }
    open.isSending = false;
  }
}
