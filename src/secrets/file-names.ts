// Which files are kept for holding secrets.
import { secrecyOf } from './values.ts';

const NAMES = [
  /\.env(?:[._-][\w.-]+)?|[\w.-]+\.env|\.envrc|\.flaskenv|\.dev\.vars(?:\.\w+)?/,
  /\.npmrc|\.yarnrc(?:\.yml)?|\.pypirc|[._]netrc|\.pgpass|\.my\.cnf|\.s3cfg|\.git-credentials|\.terraformrc|kubeconfig/,
  /\.?(?:[\w.-]+[._-])?(?:secrets?|credentials?)(?:\.[\w-]+)??\.(?:json|ya?ml|toml|ini|cfg|conf|properties)/,
  /\.?(?:secrets|credentials)|[\w.-]+\.(?:secrets?|tfvars|tfvars\.json)/,
  /(?:auth|\.mcp|local\.settings|(?:settings|config)\.local|(?:service[-_]?account|client_secret)[\w.-]*)\.json/,
  /(?:gradle|local|key|keystore|signing)\.properties/,
  /id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|[\w.-]+\.(?:pem|key|p8|ppk)/,
];
const SECRET_FILE = new RegExp(`^(?:${NAMES.map(({ source }) => source).join('|')})$`);
const IN_FOLDER = /(?:^|\/)(?:\.git\/config|\.docker\/config\.json|\.kube\/config|\.config\/gh\/hosts\.yml)$/;
const TEMPLATE_OR_CODE = /[._-](?:example|sample|template|tmpl|dist|schema)(?:$|\.)|\.(?:[cm]?[jt]s|py|rb|go|md)$/;
/** `locales/en/auth.json` says "Forgot your password?". */
const TRANSLATION = /\/(?:locales?|i18n|lang|translations?|messages)\/(?:[\w-]+\/)?[\w.-]+\.(?:json|ya?ml|properties)$/;
/** Every such name has one of these, and nearly all other names are spared the long patterns. */
const HINT = /env|rc$|vars|secret|cred|key|pass|token|conf|cfg|cnf|\.p|^id_|json|yarn|hosts/;

export const nameOf = (path: string): string => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);

/** Whether a file of this name holds one secret and nothing else, as `db_password.txt` and `master.key` do. */
export const holdsOneSecret = (name: string): boolean =>
  name !== '.pgpass' &&
  /^\.?[\w-]*(?:pass|password|secret|token|key)(?:\.txt|\.key)?$/i.test(name) &&
  secrecyOf(name.replace(/\.txt$/, '')) === 'certain';

export function isSecretFile(path: string): boolean {
  const name = nameOf(path).toLowerCase();
  if (!HINT.test(name)) return false;
  if (SECRET_FILE.test(name)) return !TEMPLATE_OR_CODE.test(name) && !TRANSLATION.test(path);
  return holdsOneSecret(name) || IN_FOLDER.test(path);
}
