const SECRET_NAME =
  /TOKEN(?!IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(?<!^GO)PRIVATE|(?:API|ACCESS)KEY|WEBHOOK|CONNECTION_?STRING|MYSQL_PWD|(?:^|_)(?:KEYS?|AUTH|PASS|PAT|DSN|JWT|BEARER)(?:_|$)/;

/** Whether a variable of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || (name.includes('_') && SECRET_NAME.test(name.toUpperCase()));
}

const SECRET_VALUE = /:\/\/[^/:\s]*:[^/@\s]+@|PRIVATE KEY-----|^authorization:/i;

/** The same for one in the environment, where a lower-case name is no script's own and the value can be seen. */
export function isSecretVariable(name: string, value: string): boolean {
  return SECRET_VALUE.test(value) || (isSecretName(name.toUpperCase()) && !/^GIT_CONFIG_KEY_\d+$/.test(name));
}

/** These lead to the desktop or to an agent that holds keys. */
const DOORS = /^(?:DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DBUS_\w+|TMUX|GPG_\w+|DOCKER_HOST)$/;

/** The names of those variables that a confined command does not get. */
export function withheldFromSandbox(env: Readonly<Record<string, string | undefined>>): string[] {
  const names = Object.keys(env).filter((name) => isSecretVariable(name, env[name] ?? '') || DOORS.test(name));
  // Git refuses to start with a part of such a list.
  return names.some((name) => name.startsWith('GIT_CONFIG_')) ? [...names, 'GIT_CONFIG_COUNT'] : names;
}
