// The `sandbox` setting in Claude Code's words.

import { isSecretName } from '../core/secrets.ts';
import { isObject, type JsonObject, objectOr, pick } from '../util/index.ts';
import { isOff, isOn } from './miswritten.ts';

/** Keys that are translated or enforced, or whose absence can only confine a command more. */
const SUPPORTED = new Set(
  `enabled mode excludedCommands allowedDomains deniedDomains allowedPorts strictAllowlist failIfUnavailable allowUnsandboxedCommands
  autoAllowBashIfSandboxed ignoreViolations enableWeakerNestedSandbox enableWeakerNetworkIsolation allowAppleEvents
  bwrapPath socatPath ripgrep filesystem.allowRead filesystem.allowWrite filesystem.denyRead filesystem.denyWrite
  filesystem.allowManagedReadPathsOnly filesystem.disabled network.allowedDomains network.deniedDomains
  network.allowManagedDomainsOnly network.strictAllowlist network.allowUnixSockets network.allowAllUnixSockets
  network.allowLocalBinding network.allowLocalPorts network.allowMachLookup credentials.files credentials.awsPairs
  credentials.sigv4 credentials.allowPlaintextInject`.split(/\s+/),
);

/** Keys that send traffic through the user's proxy. With one set, no host is asked about: only listed ones are reached. */
const PROXY_KEYS = ['network.httpProxyPort', 'network.socksProxyPort', 'network.tlsTerminate'];

const LOOSENING = /(?:^|\.)(?:allow(?!.*(?:managed|only))|exclude|ignore|enableWeaker)\w*$/i;

/** What one file's block asks for besides its settings. The answer depends on the other files too. */
export interface SandboxIntent {
  /** Absent when the file does not say. */
  isEnabled?: boolean;
  /** No command may leave it. */
  isStrict: boolean;
  /** Without a sandbox, nothing is to start. */
  isRequired: boolean;
  /** The limits that our sandbox does not have, by their dotted keys. */
  unsupported: string[];
  /** The limits that it lacks only once confined commands reach the network. */
  unsupportedOnline: string[];
  /** Unknown keys that could only loosen it. */
  ignored: string[];
}

const listOr = (value: unknown): unknown[] => [value ?? []].flat();
const defined = (values: JsonObject): JsonObject => pick(values, (key) => values[key] !== undefined);

/** Takes Claude Code's form, ours, or a mixture. `enabled` means `always`, unless the file is Claude Code's own. */
export function translateSandbox(
  given: JsonObject,
  isClaudes: boolean,
): { sandbox: JsonObject; intent: SandboxIntent } {
  const [network, files, credentials] = [
    objectOr(given.network),
    objectOr(given.filesystem),
    objectOr(given.credentials),
  ];
  const isEnabled = given.enabled == null ? undefined : Boolean(given.enabled) && !isOff(given.enabled);
  const isStrict = isOff(given.allowUnsandboxedCommands);
  // In Claude Code a person can let a command out unless the file forbids it, which is what our default does.
  const mode = (isClaudes ? undefined : given.mode) ?? (isEnabled && (isStrict || !isClaudes) ? 'always' : undefined);
  // A credential that Claude Code would mask is hidden instead.
  const hidden = listOr(credentials.files).map((entry) => objectOr(entry).path ?? entry);
  const { allowRead, allowWrite, denyWrite } = files;
  const denyRead = hidden.length > 0 ? [...listOr(files.denyRead), ...hidden] : files.denyRead;
  const filesystem = defined({ denyRead, allowRead, denyWrite, allowWrite });
  const deniedDomains = [...listOr(network.deniedDomains), ...listOr(given.deniedDomains)];
  // Stored trust knows Claude Code's block with both lists in it.
  const none = isClaudes ? [] : undefined;
  const isListOnly =
    [given.strictAllowlist, network.strictAllowlist, network.allowManagedDomainsOnly].some(isOn) ||
    PROXY_KEYS.some((key) => network[key.slice('network.'.length)]);
  const sandbox = defined({
    mode,
    excludedCommands: given.excludedCommands ?? none,
    allowedDomains: network.allowedDomains ?? given.allowedDomains ?? none,
    deniedDomains: deniedDomains.length > 0 ? deniedDomains : undefined,
    allowedPorts: given.allowedPorts,
    strictAllowlist: isListOnly || undefined,
    autoAllowBashIfSandboxed: isOff(given.autoAllowBashIfSandboxed) ? false : undefined,
    filesystem: Object.keys(filesystem).length > 0 ? filesystem : undefined,
  });

  const others = Object.entries(given)
    .flatMap(([key, value]): [string, unknown][] =>
      ['network', 'filesystem', 'credentials'].includes(key) && isObject(value)
        ? Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item])
        : [[key, value]],
    )
    .filter(([key, value]) => !isKept(key, value));
  const ignored = others.flatMap(([key, value]) => (LOOSENING.test(key) && !isOff(value) ? key : []));
  const limits = others.flatMap(([key]) => (ignored.includes(key) ? [] : key));
  const intent = {
    isEnabled,
    isStrict,
    isRequired: isOn(given.failIfUnavailable),
    unsupported: limits.filter((key) => !PROXY_KEYS.includes(key)),
    unsupportedOnline: limits.filter((key) => PROXY_KEYS.includes(key)),
    ignored,
  };
  return { sandbox, intent };
}

function isKept(key: string, value: unknown): boolean {
  // A confined command gets no variable whose name looks like a secret's.
  if (key === 'credentials.envVars')
    return listOr(value).every((entry) =>
      isSecretName(
        JSON.stringify(objectOr(entry).name ?? entry)
          .toUpperCase()
          .slice(1, -1),
      ),
    );
  const isComment = /(?:^|\.)(?:[^a-z]|comment)/i.test(key);
  return SUPPORTED.has(key) || isComment || listOr(value).length === 0;
}
