// What our own front ends use besides the public API. None of it is a promise to others.

export { mergeLayers } from '../config/merge.ts';
export type { TerminalSettings } from '../config/schema.ts';
export { AGENTS, PROFILES } from '../core/agents.ts';
export { abortAfter, type Deferred, deferred, onAbort, oneAtATime, sleep, within } from '../core/async.ts';
export type { Control } from '../core/control.ts';
export { MODE_VARIANT } from '../core/control.ts';
export { messageOf, UsageError } from '../core/errors.ts';
export { foldRedraws, sanitize, spellHidden } from '../core/escapes.ts';
export type { EndReason, LoggedEvent, Outcome, ResultRecord, SessionEvent } from '../core/events.ts';
export type { Command, Context, Extension, TurnResult } from '../core/extension.ts';
export { formatCost, formatDuration, formatTokens } from '../core/format.ts';
export { PERMISSION_MODES, type PermissionMode, USER_TYPED } from '../core/gate.ts';
export { hashOf } from '../core/hash.ts';
export type { Host } from '../core/host.ts';
export { depthFault, isObject, type JsonObject, own, tryParseJson } from '../core/json.ts';
export { codeBlock } from '../core/markdown.ts';
export { explainMasks, mapTexts } from '../core/masking.ts';
export { MCP_RELAY, MCP_SERVERS, type McpRelay } from '../core/mcp.ts';
export { MAX_MESSAGE_CHARS, messageTooLong } from '../core/message-size.ts';
export {
  type AssistantPart,
  type CallPart,
  type Content,
  type ImagePart,
  textOf,
  type UserPart,
} from '../core/messages.ts';
export type { Effort } from '../core/model.ts';
export { EFFORTS, thinkingEffort } from '../core/model.ts';
export { isWithin } from '../core/paths.ts';
export { PLUGIN_NAMES } from '../core/plugins.ts';
export { receiptView } from '../core/receipt.ts';
export { refusalLine } from '../core/refusal.ts';
export { harnessAt, qualified } from '../core/remote.ts';
export { findFault, type Infer, type Schema } from '../core/schema.ts';
export { STRUCTURED_OUTPUT } from '../core/structured-output.ts';
export { type HeldTerminal, TAKEOVER } from '../core/terminal.ts';
export { countLines, formatBytes, headOf, oneLine, tailOf } from '../core/text.ts';
export { TITLE } from '../core/title.ts';
export type { CardItem, HandedBack, HandedCall } from '../core/ui.ts';
export {
  type Choice,
  type FileDiff,
  type InputOptions,
  type Questions,
  type Ui,
  type View,
  viewText,
} from '../core/ui.ts';
export { decodeSaved } from '../core/unicode.ts';
export type { Spend } from '../core/usage.ts';
export { NO_USAGE, promptTokens, totalSpend, type Usage } from '../core/usage.ts';
export {
  HOOK_EVENTS,
  HOOK_WATCHER,
  type HookFunction,
  type HookFunctions,
  type HookWatcher,
} from '../core/user-hooks.ts';
export { VERSION } from '../core/version.ts';
export { readShippedUnder } from '../host/shipped.ts';
export { NoProviderError } from '../models/endpoint.ts';
export type { Approval, ApprovalRequest } from '../permissions/gate.ts';
export { scrubbed } from '../secrets/prose.ts';
export { assertNoSecretInSlip, findCommand } from './commands.ts';
export { openSession } from './open.ts';
export { type ClientOptions, forAnotherSession } from './options.ts';
export type { ClientSession } from './session.ts';
export { type Configuration, configure } from './settings.ts';
