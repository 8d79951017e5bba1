// The `sandbox` setting in Claude Code's words.
import { isObject, type JsonObject } from '../core/json.ts';

/** These are translated, or leaving them out can only confine a command more. */
const KEPT = new Set(
  `enabled mode excludedCommands allowedDomains failIfUnavailable allowUnsandboxedCommands ignoreViolations
  enableWeakerNestedSandbox enableWeakerNetworkIsolation filesystem.allowRead filesystem.allowWrite
  network.allowedDomains network.allowUnixSockets network.allowAllUnixSockets network.allowLocalBinding
  network.allowLocalPorts network.allowMachLookup`.split(/\s+/),
);

/** `unkept` names the limits that it asks for and that our sandbox does not have. */
export function translateSandbox(given: JsonObject): { sandbox: JsonObject; unkept: string[] } {
  const { enabled, mode = enabled ? 'always' : undefined, excludedCommands, network } = given;
  const allowedDomains = (isObject(network) ? network.allowedDomains : undefined) ?? given.allowedDomains;
  const unkept = Object.entries(given)
    .flatMap(([key, value]): [string, unknown][] =>
      (key === 'network' || key === 'filesystem') && isObject(value)
        ? Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item])
        : [[key, value]],
    )
    .flatMap(([key, value]) => {
      if (key === 'autoAllowBashIfSandboxed') return value === false ? `${key}: false` : [];
      return KEPT.has(key) || (Array.isArray(value) && value.length === 0) ? [] : key;
    });
  const entries = Object.entries({ mode, excludedCommands, allowedDomains });
  return { sandbox: Object.fromEntries(entries.filter(([, value]) => value !== undefined)), unkept };
}

export const unkeptLimits = (unkept: readonly string[]): string =>
  `The sandbox does not support ${unkept.join(', ')}. Limit files and commands with permission rules.`;

/** One of our own files may hold a block that was copied from Claude Code's. */
export function withOurSandbox(values: JsonObject, onUnkept: (message: string) => void): JsonObject {
  const given = values.sandbox;
  if (!isObject(given) || !['enabled', 'network', 'filesystem'].some((key) => key in given)) return values;
  const { sandbox, unkept } = translateSandbox(given);
  if (unkept.length > 0) onUnkept(unkeptLimits(unkept));
  return { ...values, sandbox };
}

/**
 * From one of Claude Code's files. There a person can let a command out of the sandbox unless the file forbids it, which
 * is what our default does. Only a bypass differs.
 */
export function claudesSandbox(given: JsonObject, isBypassing: boolean, warn: (message: string) => void): JsonObject {
  const isStrict = given.enabled === true && given.allowUnsandboxedCommands === false;
  const { sandbox, unkept } = translateSandbox({ ...given, enabled: isStrict, mode: undefined });
  if (unkept.length > 0 && given.enabled !== false) warn(unkeptLimits(unkept));
  if (given.enabled === true && !isStrict && isBypassing)
    warn('sandbox.enabled does not confine commands while permissions are bypassed. Add --sandbox always for that.');
  // Stored trust knows the key with both lists in it.
  return { excludedCommands: [], allowedDomains: [], ...sandbox };
}
