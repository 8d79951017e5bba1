// Takes credentials and proxies out of package managers' settings. Comments go too, as old tokens are left in them.
import { isPlainSetting, mentionsSecret } from '../../../core/secrets.ts';
import { looksRandom } from '../../../secrets/values.ts';

export const NOTICE = 'The sandbox shows a copy of this file, without credentials or proxies.';

const HEX_TOKEN = /^[\da-f-]{32,}$/i;
const PROXY_KEY = /(?:^|[-_.]|https?|no)proxy(?:$|[-_.]|host|port|user|pass)|nonproxy/i;

/** Takes credentials out of the URLs in `text`. Some registries take a token in the query, or as a step of the path. */
export function withoutLogins(text: string): string {
  return text
    .replace(/(?<=:\/\/)(?:[^\s/:"'<>@,|]*:(?!\d+[/,|])[^\s,<>]*?@(?=[\w[][^\s/@]*(?:[/\s]|$))|[^\s/"<>]*@)/g, '')
    .replace(/(?<=:\/\/)[^\s"'<>,|]+/g, (address) =>
      address
        .replace(/\?.*/, '')
        .replace(/(?<=\/)[\w=-]{16,}(?=\/|$)/g, (step) => (looksRandom(step) || HEX_TOKEN.test(step) ? '-' : step)),
    );
}

/** Whether a setting holds a credential, or a proxy that can't be reached from inside. */
export function isUnsafe(key: string, value: string): boolean {
  const name = key.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z\d]/g, '_').toUpperCase();
  const isSecret = mentionsSecret(name) || /(?:^|_)(?:OTP|PIN|PWD?)$/.test(name);
  return PROXY_KEY.test(key) || (isSecret && !isPlainSetting(name, value));
}

/** The options of a Java machine, without the properties that are unsafe. */
export const cleanJavaOptions = (options: string): string =>
  withoutLogins(
    options.replace(/(["'])-D([^\s=]+)=(.*?)\1|-D([^\s=]+)=("[^"]*"|'[^']*'|\S*)/g, (all, _quote, ...found) =>
      isUnsafe(found[0] ?? found[2], found[1] ?? found[3]) ? '' : all,
    ),
  ).trim();

/** Whether a value is safe to show, in a file whose keys are the user's to choose, where any text may be a password. */
export const isSwitchOrAddress = (value: string): boolean => /^(?:true|false|\d{1,3}|\w+\\?:\/\/\S+)$/.test(value);

/** Cleans a file of `key = value` lines, with or without sections. `entry` matches one, with the lines that it goes on in. */
export function cleanLines(text: string, entry: RegExp, keeps: (key: string, value: string) => boolean): string {
  const kept = (text.replace(/^[ \t]*[#;!].*/gm, '').match(entry) ?? []).filter((line) => {
    const [, key = '', value = ''] = /^\s*"?([^\s="]+?)"?(?:\s*=\s*|:?\s+|:(?=\w+:\/\/)|$)(.*)$/s.exec(line) ?? [];
    return /^\s*\[.*\]\s*$/.test(line) || keeps(key, value.trim().replace(/^"(.*)"$/, '$1'));
  });
  return `${[`# ${NOTICE}`, ...kept.map(withoutLogins)].join('\n')}\n`;
}

export const ONE_LINE = /^.*\S/gm;

const TOML_STRING = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'`;
const TOML_PIECE = new RegExp(
  String.raw`(,[ \t]*)?((?:[\w.-]|"[\w.-]+")+)[ \t]*=[ \t]*(${TOML_STRING}|\{[^{}\n]*\bvalue\b[^{}\n]*\}|(?<=credential-providers?"?[ \t]*=[ \t]*)\[(?:${TOML_STRING}|[^\]"'])*\])([ \t]*,)?|${TOML_STRING}|#.*`,
  'g',
);

/** Drops only unsafe keys and comments, since these files also say how to build. */
export function cleanToml(text: string): string {
  const kept = text.replace(TOML_PIECE, (piece, before?: string, key?: string, value = '', after?: string) => {
    if (piece.startsWith('#')) return '';
    if (!key || !isUnsafe(key.replaceAll('"', ''), value.slice(1, -1))) return piece;
    return before && after ? ',' : '';
  });
  return `# ${NOTICE}\n${withoutLogins(kept)}`;
}
