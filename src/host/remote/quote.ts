import { shellQuoted } from '../../util/index.ts';

/** A format from which `printf` gives exactly these bytes. A shell's own strings can't hold a NUL. */
export function asPrintfFormat(bytes: Uint8Array | string): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[^\n -~]|[%\\']|^-/g, octal);
}

/** Shell code that sets these variables, and unsets those that are `undefined`. A shell can pass on no other names. */
export function asExports(env: Readonly<Record<string, string | undefined>>): string {
  return Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => (value === undefined ? `unset ${name}` : `export ${name}=${shellQuoted(value)}`))
    .join(';');
}
