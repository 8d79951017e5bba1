// Permission rules, for an extension that matches calls as the gate does.

export { inCheckout } from '../permissions/child-policy.ts';
export { coversCall } from '../permissions/judge/call.ts';
export { mayStop, stops } from '../permissions/rules/commands.ts';
export { legalSpelling, MCP_PREFIX, mcpName, namesOfServer } from '../permissions/rules/mcp-names.ts';
export { compilePathPattern } from '../permissions/rules/path-pattern.ts';
export {
  fitsCommand,
  fitsWildcards,
  namesTool,
  RULE_FORM,
  type Rule,
  withoutEscapes,
} from '../permissions/rules/rule.ts';
export { spellingsOf } from '../permissions/rules/spellings.ts';
