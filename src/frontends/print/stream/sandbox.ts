import { isObject, type JsonObject, tryParseJson, UsageError } from '../../../sdk/client.ts';

/** Leaving these out can only confine a command more. */
const LOOSENING = [
  'enableWeakerNestedSandbox',
  'enableWeakerNetworkIsolation',
  'ignoreViolations',
  'failIfUnavailable',
];
const LOOSENING_NETWORK = ['allowUnixSockets', 'allowAllUnixSockets', 'allowLocalBinding'];

/**
 * The Agent SDK sends its `sandbox` option inside the settings, in Claude Code's words. As unknown keys they would earn
 * a warning, and commands would run unconfined. So they are translated, and a limit that we can't keep is refused.
 */
export function withOurSandbox(source: string): string {
  const settings = tryParseJson(source);
  if (!isObject(settings) || !isObject(settings.sandbox)) return source;
  const { enabled, network, mode, excludedCommands, allowedDomains, ...rest } = settings.sandbox;
  const { autoAllowBashIfSandboxed, allowUnsandboxedCommands: _, ...others } = rest;
  const { allowedDomains: domains = allowedDomains, ...otherNetwork }: JsonObject = isObject(network) ? network : {};
  const [unkept] = [
    ...Object.keys(others).filter((key) => !LOOSENING.includes(key)),
    ...Object.keys(otherNetwork).flatMap((key) => (LOOSENING_NETWORK.includes(key) ? [] : `network.${key}`)),
    ...(autoAllowBashIfSandboxed === false ? ['autoAllowBashIfSandboxed: false'] : []),
  ];
  if (unkept)
    throw new UsageError(`The sandbox does not support ${unkept}. Limit files and commands with permission rules.`);
  const sandbox = { mode: enabled ? 'always' : mode, excludedCommands, allowedDomains: domains };
  return JSON.stringify({ ...settings, sandbox });
}
