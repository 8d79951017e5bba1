import type { JsonObject } from '../util/index.ts';

const SECRET_NAME =
  /TOKEN(?!IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(?<!^GO)PRIVATE|(?:API|ACCESS)KEY|WEBHOOK|CONNECTION_?STRING|MYSQL_PWD|(?:^|_)(?:KEYS?|AUTH|PASS|PAT|DSN|JWT|BEARER)(?:_|$)/;

/** Whether a name has a word such as `TOKEN` or `KEY` in it. */
export function mentionsSecret(name: string): boolean {
  return SECRET_NAME.test(name) || (name.includes('_') && SECRET_NAME.test(name.toUpperCase()));
}

const WORD = /^(?:[A-Z]{0,2}[a-z]{1,15}\d{0,2}|[A-Z]{1,15}\d{0,2}|\d{0,7})$/;

/** Whether it reads as words and small numbers, as `pk_users_tenant_id` and `createdAt` do. */
export const isWords = (value: string): boolean =>
  value.split(/[-_.:/ ]|(?<=[a-z]{2})(?=[A-Z][a-z])/).every((part) => WORD.test(part));

const isAmount = (value: string): boolean =>
  /^-?\d[\d_,.]{0,14} ?(?:[kmgshdwy]|ms|min|(?:second|minute|hour|day)s?)?$/i.test(value);
const isPlain = (value: string): boolean => isWords(value.replace(/[,#@+{}]/g, ' '));

/** Names that mention a secret and hold something else, each with the test that such a value passes. */
const SETTINGS: [name: RegExp, fits: (value: string) => boolean][] = [
  [
    /(?:^|_)(?:MAX|MIN|NUM)_(?:\w+_)?(?:TOKEN|KEY)S?$|(?:INPUT|OUTPUT|PROMPT|COMPLETION|CONTEXT|THINKING|BUDGET|TOTAL)_TOKENS$|TOKENS_PER_|_(?:LIMIT|BUDGET|COUNT|MAX|MIN|LENGTH|LEN|SIZE|BITS|ROUNDS|RATE|TTL|AGE|TIMEOUT|LIFETIME|EXPIRY|EXPIRATION|EXPIRES|EXPIRES_IN|MS|SECONDS|MINUTES|HOURS|DAYS|PORT)$/,
    isAmount,
  ],
  [
    /_(?:ENABLED?|DISABLED?|REQUIRED|SECURE|SAMESITE|TYPE|MODE|METHOD|STRATEGY|PROVIDERS?|BACKEND|ALG|ALGORITHM|FORMAT|NAME|FIELD|COLUMN|PREFIX|DOMAIN|HOST|REGION|REALM|ISSUER|AUDIENCE|SCOPES?)$|(?:AUTH|TOKEN)_(?:\w+_)?(?:UR[LI]|ENDPOINT)$/,
    isPlain,
  ],
  // Azure calls its secrets primary keys too.
  [/(?:^|_)(?:SORT|ORDER|GROUP|PRIMARY|FOREIGN|UNIQUE|PARTITION|SHARD|RANGE|ROW|INDEX|ROUTING)_KEYS?$/, isPlain],
  // A cache's key often ends in a hash.
  [/(?:^|_)(?:CACHE|IDEMPOTENCY)_KEY$/, (value) => isPlain(value.replace(/\b[\da-f]{4,64}\b/g, ''))],
  [/(?:^|_)(?:BOS|EOS|PAD|UNK|SEP|CLS|MASK|STOP)_TOKEN$/, (value) => /^[<[].{1,30}[>\]]$/.test(value)],
  [/^GIT_CONFIG_KEY_\d+$/, () => true],
];

/** Whether it is a setting such as `MAX_TOKENS=4096`, `SORT_KEY=name` or `USE_AUTH=true`, whatever its name mentions. */
export function isPlainSetting(name: string, value: string): boolean {
  const upper = name.toUpperCase();
  const isSwitch = /PASS/.test(upper) ? /^(?:true|false)$/i : /^(?:true|false|yes|no|on|off|0|1)$/i;
  return isSwitch.test(value) || SETTINGS.some(([names, fits]) => names.test(upper) && fits(value));
}

/** Whether a variable of this name is likely to hold a secret, where its value can't be seen. */
export function isSecretName(name: string): boolean {
  return mentionsSecret(name) && !SETTINGS.some(([names]) => names.test(name.toUpperCase()));
}

const SECRET_VALUE = /:\/\/[^/:\s]*:[^/@\s]+@|https?:\/\/[\w.~%-]{16,}@|PRIVATE KEY-----|^authorization:/i;

/** The same for one in the environment, where a lower-case name is no script's own and the value can be seen. */
export function isSecretVariable(name: string, value: string): boolean {
  return SECRET_VALUE.test(value) || (mentionsSecret(name.toUpperCase()) && !isPlainSetting(name, value));
}

/** These lead to the desktop or to an agent that holds keys. */
const DOORS = /^(?:DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DBUS_\w+|TMUX|GPG_\w+|DOCKER_HOST)$/;
/** direnv and mise keep a packed copy of all that they have set, secrets included. */
const COPIES = /^(?:DIRENV_DIFF|__MISE_(?:DIFF|SESSION))$/;

/** The names of those variables that a confined command does not get. */
export function withheldFromSandbox(env: Readonly<Record<string, string | undefined>>): string[] {
  const names = Object.keys(env).filter(
    (name) => isSecretVariable(name, env[name] ?? '') || DOORS.test(name) || COPIES.test(name),
  );
  // Git refuses to start with a part of such a list.
  return names.some((name) => name.startsWith('GIT_CONFIG_')) ? [...names, 'GIT_CONFIG_COUNT'] : names;
}

/** What takes a secret's place where there is no way back to it: in a memory, the prompt history or an export. */
export const REMOVED = '[secret removed]';
/** How the name of a stored output ends when it holds masks. */
export const MASKED_OUTPUT = '.masked.txt';

export interface MaskedFile {
  text: string;
  /** Whether this is the mask of one of the file's secrets. */
  isMask(candidate: string): boolean;
  /** Puts the file's own secrets back into a changed `text`. Throws, with what the model needs, for any other mask. */
  restore(edited: string, label: string): string;
}

export interface Revealed {
  name: string;
  value: string;
  /** The file that holds it, where that is known. */
  path?: string;
}

/** What a call has printed, and what it may have touched. */
export interface Printed {
  text: string;
  paths: readonly string[];
  /** Where the relative paths in `text` start. */
  cwd: string;
  mayHaveWrittenAnywhere?: boolean;
  /** `text` has pieces of lines, each after its file's path. */
  hasPieces?: boolean;
}

/** The one filter of a session and its children. Masking is repeatable: masked text comes out as it went in. */
export interface SecretFilter {
  /** The name of the tool that shows a real value. */
  readonly revealTool: string;
  /** For the model and the log: known values and keys of well-known shapes become masks. `command` printed the text. */
  mask(text: string, command?: string): string;
  /** As `mask`, sparing what is in `underReview`: a model that judges a call has to see all of it. */
  maskSideRequest(text: string): string;
  /** The inputs of the calls that hooks and the gate are looking at. */
  readonly underReview: Set<JsonObject>;
  maskFile(path: string, text: string): MaskedFile;
  /** For what is remembered or exported. It also takes out what sentences and command lines give away. */
  scrub(text: string, replacement?: string): string;
  /** The real masks in `text`, and not what only looks like one. */
  masksIn(text: string): string[];
  lookUp(mask: string): Revealed | undefined;
  /** Learns the secrets among variables or settings. */
  learn(values: object | undefined): void;
  /** Catches up with the project's secret files, and with those among `paths`. It is cheap to call often. */
  readFiles(paths?: readonly string[]): Promise<void>;
  /** Learns what it takes to mask that output. */
  afterCall(printed: Printed): Promise<void>;
}
