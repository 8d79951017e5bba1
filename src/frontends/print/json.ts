import { randomUUID } from 'node:crypto';
import {
  type AssistantPart,
  type ClientSession,
  type Content,
  type EndReason,
  type JsonObject,
  MCP_SERVERS,
  NO_USAGE,
  PLUGIN_NAMES,
  promptTokens,
  type SessionEvent,
  type TurnResult,
  textOf,
  totalSpend,
  type Usage,
  VERSION,
} from '../../sdk/client.ts';
import type { Output } from './index.ts';

/** As in Claude Code, a failure of the provider is a `success` with `is_error` set. */
const SUBTYPES: Partial<Record<EndReason, string>> = {
  max_turns: 'error_max_turns',
  max_budget: 'error_max_budget_usd',
  interrupted: 'error_during_execution',
  max_time: 'error_during_execution',
  stuck: 'error_during_execution',
};
const STOP_REASONS = {
  end: 'end_turn',
  length: 'max_tokens',
  pause: 'pause_turn',
  refusal: 'refusal',
  interrupted: null,
};

type Shape = 'stream' | 'all' | 'result';

/** Claude Code's JSON messages: each as it happens, all of them at the end, or the result alone. */
export class JsonOutput implements Output {
  readonly #stream: NodeJS.WriteStream;
  readonly #shape: Shape;
  readonly #started = Date.now();
  readonly #held: JsonObject[] = [];
  readonly #denials: JsonObject[] = [];
  #session: ClientSession | undefined;
  #hasSentInit = false;
  #requests = 0;
  #apiMs = 0;
  #promptTokens = 0;
  #stopReason: string | null = null;

  constructor(stream: NodeJS.WriteStream, shape: Shape) {
    this.#stream = stream;
    this.#shape = shape;
  }

  start(session: ClientSession): void {
    this.#session = session;
  }

  /** Put off until there is more to tell, since only then have the extensions loaded. */
  #sendInit(): void {
    const session = this.#session;
    if (!session || this.#hasSentInit) return;
    this.#hasSentInit = true;
    const { context } = session;
    this.#send({
      type: 'system',
      subtype: 'init',
      cwd: context.cwd,
      model: context.model.id,
      tools: session.toolNames,
      mcp_servers: context.service(MCP_SERVERS)?.list() ?? [],
      permissionMode: context.mode,
      slash_commands: context.commands().map((command) => command.name),
      skills: context.commands().flatMap((command) => (command.isSkill ? command.name : [])),
      harness_version: VERSION,
      plugins: context.service(PLUGIN_NAMES) ?? [],
    });
  }

  onEvent(event: SessionEvent): void {
    if (event.type === 'request') this.#sendInit();
    else if (event.type === 'assistant') this.#onReply(event);
    else if (event.type === 'replace' && event.reason === 'compact') {
      this.#send({
        type: 'system',
        subtype: 'compact_boundary',
        compact_metadata: { trigger: this.#requests > 0 ? 'auto' : 'manual', pre_tokens: this.#promptTokens },
      });
    } else if (event.type === 'call' && !event.decision.allowed) {
      this.#denials.push({ tool_name: event.tool, tool_use_id: event.callId, tool_input: event.input });
    } else if (event.type === 'result' && !event.aside) {
      const { callId, content, isError = false } = event.message;
      const result = { type: 'tool_result', tool_use_id: callId, content: resultContent(content), is_error: isError };
      this.#send({ type: 'user', message: { role: 'user', content: [result] }, parent_tool_use_id: null });
    }
  }

  finish({ reason, error, text, usage, receipt }: TurnResult): void {
    const spend = this.#session?.control.spend() ?? [];
    const subtype = this.#session ? (SUBTYPES[reason] ?? 'success') : 'error_during_execution';
    this.#send({
      type: 'result',
      subtype,
      is_error: reason !== 'done',
      result: subtype !== 'success' ? undefined : reason === 'error' ? error : text || (error ?? ''),
      errors: error && [error],
      reason,
      duration_ms: Date.now() - this.#started,
      duration_api_ms: this.#apiMs,
      num_turns: this.#requests,
      stop_reason: this.#stopReason,
      usage: wireUsage(usage),
      total_cost_usd: totalSpend(spend).costUsd ?? 0,
      modelUsage: Object.fromEntries(
        spend.map(({ model, usage, costUsd }) => [
          model,
          {
            inputTokens: usage.input,
            outputTokens: usage.output,
            cacheReadInputTokens: usage.cacheRead,
            cacheCreationInputTokens: usage.cacheWrite,
            costUSD: costUsd,
          },
        ]),
      ),
      permission_denials: this.#denials,
      receipt: receipt && wireReceipt(receipt),
    });
    if (this.#shape !== 'stream') this.#write(this.#shape === 'all' ? this.#held : this.#held.at(-1));
  }

  #onReply({ message, stop, spend, ms = 0 }: Extract<SessionEvent, { type: 'assistant' }>): void {
    this.#requests += 1;
    this.#apiMs += ms;
    this.#promptTokens = promptTokens(spend?.usage ?? NO_USAGE);
    this.#stopReason = message.content.some((part) => part.type === 'call') ? 'tool_use' : STOP_REASONS[stop];
    const shared = {
      id: `msg_${randomUUID().replaceAll('-', '')}`,
      type: 'message',
      role: 'assistant',
      model: spend?.model ?? this.#session?.context.model.id,
      stop_reason: this.#stopReason,
      usage: wireUsage(spend?.usage ?? NO_USAGE),
    };
    for (const part of message.content) {
      this.#send({ type: 'assistant', message: { ...shared, content: [replyBlock(part)] }, parent_tool_use_id: null });
    }
  }

  #send(fields: JsonObject): void {
    this.#sendInit();
    const message = { ...fields, session_id: this.#session?.id ?? '', uuid: randomUUID() };
    if (this.#shape === 'stream') this.#write(message);
    else if (this.#shape === 'all' || fields.type === 'result') this.#held.push(message);
  }

  /** Also escapes what JSON allows raw but a terminal would act on, or a reader take for the end of a line. */
  #write(value: unknown): void {
    const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    this.#stream.write(`${JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029]/g, escaped)}\n`);
  }
}

function replyBlock(part: AssistantPart): JsonObject {
  if (part.type === 'call') return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
  if (part.type === 'text') return { type: 'text', text: part.text };
  return { type: 'thinking', thinking: part.text, signature: part.replay?.signature ?? '' };
}

function resultContent(content: Content[]): string | JsonObject[] {
  if (content.every((part) => part.type === 'text')) return textOf(content);
  return content.map((part) =>
    part.type === 'text'
      ? { type: 'text', text: part.text }
      : { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } },
  );
}

function wireReceipt(receipt: NonNullable<TurnResult['receipt']>): JsonObject {
  return {
    verdict: receipt.verdict,
    files: receipt.files,
    checks: receipt.checks.map(({ command, status, isCurrent }) => ({ command, status, is_current: isCurrent })),
    required: receipt.required,
    is_partial: receipt.isPartial ?? false,
  };
}

function wireUsage({ input, output, cacheRead, cacheWrite }: Usage): JsonObject {
  return {
    input_tokens: input,
    output_tokens: output,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
  };
}
