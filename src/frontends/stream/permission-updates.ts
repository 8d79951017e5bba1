// Claude Code's permission updates: those that we suggest with a question, and those that come back with its answer.
import { type ApprovalRequest, type Control, PERMISSION_MODES, type PermissionMode } from '../../service/client.ts';
import { type Infer, oneLine, UsageError } from '../../util/index.ts';
import { TEXT } from './shape.ts';

export const MODE = { enum: [...PERMISSION_MODES, 'manual'] } as const;

export const UPDATE = {
  type: 'object',
  properties: {
    type: TEXT,
    destination: TEXT,
    mode: MODE,
    behavior: { enum: ['allow', 'ask', 'deny'] },
    rules: {
      type: 'array',
      items: { type: 'object', properties: { toolName: TEXT, ruleContent: TEXT }, required: ['toolName'] },
    },
  },
  required: ['type'],
} as const;
export type Update = Infer<typeof UPDATE>;

/** A client's "always" applies all that is suggested, so only the narrowest remedy is. */
export function suggestionsFor({ remedies: [remedy] = [] }: ApprovalRequest): Update[] {
  if (remedy?.acceptsEdits) return [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }];
  if (!remedy?.allow?.length || remedy.excludedCommands?.length) return [];
  const rules = remedy.allow.map((text) => {
    const [, toolName = text, ruleContent] = /^([^(]+)\((.*)\)$/s.exec(text) ?? [];
    return { toolName, ruleContent };
  });
  return [{ type: 'addRules', rules, behavior: 'allow', destination: 'localSettings' }];
}

export async function applyUpdate(update: Update, control: Control): Promise<void> {
  const { type, mode, behavior, rules, destination = 'session' } = update;
  if (type === 'setMode' && mode) return control.setMode(modeNamed(mode));
  if (type !== 'addRules' || !behavior || !rules)
    throw new UsageError(
      `Its update "${oneLine(type, 40)}" can't be applied. Send addRules or setMode, with their fields.`,
    );
  for (const { toolName, ruleContent } of rules) {
    const text = ruleContent ? `${toolName}(${ruleContent})` : toolName;
    await control.permissions.addRule(behavior, text, destination.endsWith('Settings'));
  }
}

export const modeNamed = (name: Infer<typeof MODE>): PermissionMode => (name === 'manual' ? 'default' : name);
