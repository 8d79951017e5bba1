import { type Context, estimatePart, estimateTokens, type Message } from '../../../plugin/index.ts';
import { formatTokens } from '../../../util/index.ts';
import { compactorOf } from './compactor.ts';

const BAR_CELLS = 20;

function kindOf({ role }: Message, part: Message['content'][number]): string {
  if (part.type === 'note' && part.kind.startsWith('instructions')) return 'Instructions';
  if (part.type === 'note') return part.kind === 'summary' || part.kind === 'ledger' ? 'Summary' : 'Notes';
  if (role === 'assistant') return part.type === 'call' ? 'Calls' : part.type === 'reasoning' ? 'Reasoning' : 'Replies';
  return role === 'user' ? 'Your messages' : 'Results';
}

/** The total is the server's. How it is shared out is estimated. */
export function showContext(context: Context): void {
  const preamble = context.log.preamble();
  if (!preamble) {
    context.ui.show('Nothing has been sent yet.');
    return;
  }
  const estimates = new Map([
    ['System prompt', estimateTokens(preamble.system)],
    ['Tools', estimateTokens(JSON.stringify(preamble.tools))],
  ]);
  for (const { message } of context.history()) {
    for (const part of message.content)
      estimates.set(kindOf(message, part), (estimates.get(kindOf(message, part)) ?? 0) + estimatePart(part));
  }
  const { used, window } = compactorOf(context).meter;
  const total = [...estimates.values()].reduce((sum, tokens) => sum + tokens, 0);
  const rows = Array.from(estimates, ([kind, tokens]) => [
    kind,
    formatTokens(Math.round((tokens * used) / total)),
    '█'.repeat(Math.round((tokens * BAR_CELLS) / total)),
  ]);
  const title = window
    ? `${formatTokens(used)} of ${formatTokens(window)} tokens (${Math.round((100 * used) / window)}%)`
    : `${formatTokens(used)} tokens, in a window of unknown size`;
  context.ui.show({ kind: 'table', title, rows });
}
