// Permission rules, for an extension that matches calls as the gate does.
export { mayStop, stops } from '../permissions/command-rules.ts';
export { legalSpelling, MCP_PREFIX, mcpName, namesOfServer } from '../permissions/mcp-names.ts';
export { inCheckout } from '../permissions/narrow.ts';
export { compilePathPattern } from '../permissions/path-pattern.ts';
export { coversCall } from '../permissions/policy.ts';
export { spellingsOf } from '../permissions/restrictions.ts';
export { fitsCommand, fitsWildcards, namesTool, RULE_FORM, type Rule, withoutEscapes } from '../permissions/rules.ts';
