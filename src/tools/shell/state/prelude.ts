// How definitions get into a shell.
import type { Context } from '../../../core/context.ts';
import { withheldFromSandbox } from '../../../core/secrets.ts';
import { cleanedVariable } from '../../../host/sandbox/rules.ts';
import { headOf, shellQuoted } from '../../../util/index.ts';
import { type Definition, isVariable } from './definitions.ts';
import { launchEnvironment } from './launch-environment.ts';
import { isSetBySandbox } from './names.ts';

type Variables = Readonly<Record<string, string | undefined>>;

/** Windows takes 32,767 characters in a variable, and Linux 128 KB. */
const PIECE_CHARS = 30_000;

export function statementFor({ kind, name, value }: Definition): string {
  if (kind === 'function') return value ?? `unset -f ${name}`;
  if (value === undefined) return `unset -v ${name}`;
  return `${kind === 'exported' ? 'export' : `unset -v ${name};`} ${name}=${shellQuoted(value)}`;
}

/** Of what comes from outside the sandbox, a confined command gets no secret, under whatever name. */
export function forSandbox(given: readonly Definition[], context: Context): Definition[] {
  const definitions = given.map((one) =>
    one.origin !== 'confined' && isVariable(one)
      ? { ...one, value: cleanedVariable(one.name, one.value) ?? one.value }
      : one,
  );
  const outside = definitions.filter(({ origin }) => origin !== 'confined');
  const variables = Object.fromEntries(outside.filter(isVariable).map(({ name, value }) => [name, value]));
  const withheld = [launchEnvironment(context), variables].flatMap((all) =>
    withheldFromSandbox(all).map((name) => ({ name, secret: all[name] ?? '' })),
  );
  const isWithheld = ({ name, value = '' }: Definition): boolean =>
    isSetBySandbox(name) ||
    withheld.some(
      (other) =>
        (other.name === name && cleanedVariable(name, value) === undefined) ||
        (isLongSecret(other.secret) && value.includes(other.secret)),
    ) ||
    context.secrets.mask(value) !== value;
  return definitions.filter((definition) => definition.origin === 'confined' || !isWithheld(definition));
}

/** A short value or a path, such as that of a display or a socket, turns up in innocent ones. */
const isLongSecret = (value: string): boolean => value.length >= 8 && !value.startsWith('/');

/**
 * The script that makes the definitions. `expected` is what a confined shell would start with but for the sandbox:
 * where it finds something else, the sandbox has set that, and only a confined command may have changed it.
 */
export function preludeFor(definitions: readonly Definition[], expected: Variables | undefined): string[] {
  return definitions.map((definition) => {
    const { kind, name, origin } = definition;
    const statement = statementFor(definition);
    // One that this shell can't read must not take the rest with it.
    if (kind === 'function') return `eval ${shellQuoted(statement)}`;
    if (name === 'PATH' || origin === 'confined') return statement;
    if (origin === 'setUp') return `[ "\${${name}+set}" ] || { ${statement}; }`;
    return expected ? `[ "\${${name}-}" != ${shellQuoted(expected[name] ?? '')} ] || { ${statement}; }` : statement;
  });
}

/**
 * Hands a script to the shell in variables of no meaning to anything else. So what it sets, such as LD_PRELOAD, never
 * reaches the programs that start the sandbox, and no other user sees it among a process's arguments.
 */
export function handOver(script: string): { env: Record<string, string>; loader: string } {
  const env: Record<string, string> = {};
  for (let [rest, at] = [script, 0]; rest !== ''; at += 1) {
    const piece = headOf(rest, PIECE_CHARS);
    env[`HARNESS_SHELL_${at}`] = piece;
    rest = rest.slice(piece.length);
  }
  const names = Object.keys(env);
  const loader = `eval "unset ${names.join(' ')}; ${names.map((name) => `$${name}`).join('')}" 2>/dev/null; `;
  return { env, loader: names.length > 0 ? loader : '' };
}
