// Permission rules, for an extension that matches calls as the gate does.
export { inCheckout } from '../permissions/child-policy.ts';
export { legalSpelling, MCP_PREFIX, mcpName, namesOfServer } from '../permissions/rules/mcp-names.ts';
export { fitsWildcards, namesTool, RULE_FORM } from '../permissions/rules/rule.ts';
export { matchesRule } from './match-rule.ts';
