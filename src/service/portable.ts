// The part of the client API that needs nothing of Node, for a front end's code that runs in a browser.

export { messageTooLong } from '../core/message-size.ts';
export { textOf } from '../core/messages.ts';
export type { Card, CardAction, CardItem, Choice, FileDiff, View } from '../core/ui.ts';
export { promptTokens } from '../core/usage.ts';
export { receiptView } from '../session/receipt.ts';
export { type Item, type ItemOf, isShown, Transcript } from '../session/transcript.ts';
export { messageOf } from '../util/errors.ts';
export { foldRedraws, sanitize, spellHidden } from '../util/escapes.ts';
export { formatAge, formatCost, formatDuration, formatTokens } from '../util/format.ts';
export { plural, tailOf } from '../util/text.ts';
