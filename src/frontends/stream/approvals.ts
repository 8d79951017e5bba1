import { isDeepStrictEqual } from 'node:util';
import type { Approval, ApprovalRequest, HandedBack } from '../../service/client.ts';
import { type Infer, type JsonObject, messageOf } from '../../util/index.ts';
import type { Client } from './client.ts';
import { suggestionsFor, UPDATE, type Update } from './permission-updates.ts';
import { FLAG, shaped, TEXT } from './shape.ts';

const ANSWER = {
  type: 'object',
  properties: {
    behavior: { enum: ['allow', 'deny'] },
    updatedInput: { type: 'object' },
    updatedPermissions: { type: 'array', items: UPDATE },
    message: TEXT,
    interrupt: FLAG,
  },
  required: ['behavior'],
} as const;

/** What an answer may do besides deciding its call. */
export interface ClientRights {
  update(update: Update): Promise<void>;
  interrupt(): void;
  warn(text: string): void;
}

/** Puts calls to the client as `can_use_tool` requests. Anything but a clear yes is a refusal. */
export class Approvals {
  readonly #client: Client;
  readonly #rights: ClientRights;

  constructor(client: Client, rights: ClientRights) {
    this.#client = client;
    this.#rights = rights;
  }

  async approve(request: ApprovalRequest): Promise<Approval> {
    const input = withAbsolutePath(request);
    const answer = await this.ask(
      {
        tool_name: request.tool,
        input,
        tool_use_id: request.callId,
        agent_id: request.agent,
        description: request.summary,
        decision_reason: request.reason,
        permission_suggestions: suggestionsFor(request),
      },
      request.signal,
    );
    if ('refusal' in answer) return { allow: false, reason: answer.refusal };
    return { allow: true, input: isDeepStrictEqual(answer.input, input) ? undefined : answer.input };
  }

  async ask(request: JsonObject & { input: JsonObject }, signal: AbortSignal): Promise<HandedBack> {
    let answer: Infer<typeof ANSWER>;
    try {
      answer = await shaped('answer', ANSWER, await this.#client.ask({ subtype: 'can_use_tool', ...request }, signal));
      if (answer.behavior === 'allow')
        for (const update of answer.updatedPermissions ?? []) await this.#rights.update(update);
    } catch (error) {
      signal.throwIfAborted();
      const cause = messageOf(error).replace(/\.$/, '');
      this.#rights.warn(`${request.tool_name} was not approved: ${cause}.`);
      return { refusal: `no approval could be had: ${cause}` };
    }
    const { behavior, updatedInput = {}, message = '', interrupt } = answer;
    // As in Claude Code, an empty input stands for the one that was asked about.
    if (behavior === 'allow') return { input: Object.keys(updatedInput).length > 0 ? updatedInput : request.input };
    if (interrupt) this.#rights.interrupt();
    return { refusal: message };
  }
}

/** Clients judge a file by its path, which Claude Code always gives in full. */
function withAbsolutePath({ input, effects }: ApprovalRequest): JsonObject {
  const key = ['file_path', 'notebook_path'].find((key) => typeof input[key] === 'string');
  const [path] = effects.flatMap((effect) => ('path' in effect ? effect.path : []));
  return key && path ? { ...input, [key]: path } : input;
}
