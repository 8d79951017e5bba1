const SECRET_NAME =
  /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|PRIVATE|APIKEY|(?:^|_)(?:KEYS?|AUTH|PASS|PAT|DSN)(?:_|$)/;

/** Whether a variable of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || (name.includes('_') && SECRET_NAME.test(name.toUpperCase()));
}
