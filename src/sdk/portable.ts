// The part of the client API that needs nothing of Node, for a front end's code that runs in a browser.
export { messageOf } from '../core/errors.ts';
export { foldRedraws, sanitize, spellHidden } from '../core/escapes.ts';
export { formatAge, formatCost, formatDuration, formatTokens } from '../core/format.ts';
export { USER_TYPED } from '../core/gate.ts';
export { messageTooLong } from '../core/message-size.ts';
export { textOf } from '../core/messages.ts';
export { receiptView } from '../core/receipt.ts';
export { plural, tailOf } from '../core/text.ts';
export type { Card, CardAction, CardItem, Choice, FileDiff, View } from '../core/ui.ts';
export { promptTokens } from '../core/usage.ts';
