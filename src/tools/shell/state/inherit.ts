// Chooses the variables and functions that a command inherits. The gate judged the command by its words, so nothing
// inherited may change what they mean.
import type { Context } from '../../../core/context.ts';
import { analyse } from '../../../permissions/shell/analyse.ts';
import { isSystemProgram, programOf } from '../../../permissions/shell/wrappers.ts';
import { listOf } from '../../../util/index.ts';
import type { ShellCall } from '../invocation.ts';
import { SHELL_POLICY } from '../policy.ts';
import { type Definition, type Definitions, keyOf } from './definitions.ts';
import { direnvRemarks } from './direnv.ts';
import { assertWithinRules } from './function-rules.ts';
import { launchEnvironment } from './launch-environment.ts';
import { isStandard, steersPrograms, steersStandard } from './names.ts';
import { pinPrograms } from './pin-programs.ts';
import { forSandbox, statementFor } from './prelude.ts';
import { type Level, stateOf } from './store.ts';

/** These run or show functions that the line need not name. */
const REACHES_FUNCTIONS = /^(?:source|\.|eval|declare|typeset|compgen)$/;
const SETS = /^(?:export|unset|readonly)$/;

export interface Inheritance {
  definitions: Definition[];
  /** To run after those are made. */
  statements: string[];
  remarks: string[];
}

export const levelOf = ({ restrictions }: ShellCall): Level =>
  restrictions ? (restrictions.confinement ? 'confined' : 'unconfined') : 'user';

const labels = (definitions: readonly Definition[]): string =>
  listOf(definitions.map(({ kind, name }) => (kind === 'function' ? `${name}()` : name)));

export async function inheritanceOf(line: ShellCall, context: Context): Promise<Inheritance> {
  const { command, cwd, restrictions } = line;
  const { confinement, trustedPrograms } = restrictions ?? {};
  const views = await stateOf(context).views();
  const remarks = restrictions ? await direnvRemarks(cwd, views[levelOf(line)], context) : [];
  if (views.confined.size === 0 && !trustedPrograms) return { definitions: [], statements: [], remarks };

  const { steps, unknownPrograms } = analyse(command, cwd, (await context.workspace.machine()).home);
  const programs = [...new Set(steps.map(({ args }) => (isSystemProgram(args) && programOf(args)) || ''))];
  const isPlain =
    !unknownPrograms && programs.every((name) => isStandard(name) && !REACHES_FUNCTIONS.test(name) && !SETS.test(name));
  // Functions can be large, so a line gets them only if it may use one.
  const needsFunctions =
    !trustedPrograms &&
    (unknownPrograms !== undefined ||
      programs.some((name) => REACHES_FUNCTIONS.test(name)) ||
      command.split(/[^\w.:+-]+/).some((name) => views.confined.has(`function ${name}`)));
  const isNeeded = ({ kind }: Definition): boolean => kind === 'exported' || (needsFunctions && kind !== 'alias');
  const launched = launchEnvironment(context);
  const beyond = (view: Definitions, other: Definitions): Definition[] =>
    [...view].flatMap(([key, definition]) =>
      isNeeded(definition) && definition.value !== (other.has(key) ? other.get(key)?.value : launched[key])
        ? definition
        : [],
    );

  const given = new Map(confinement ? views.confined : views.unconfined);
  const inside = confinement ? [] : beyond(views.confined, given).filter(({ kind }) => kind !== 'private');
  if (inside.length > 0)
    remarks.push(`This ran outside the sandbox, so without what was set inside it: ${labels(inside)}.`);
  const leaveOut = (definitions: readonly Definition[], why: string): void => {
    for (const key of definitions.map(keyOf)) {
      const users = views.user.get(key);
      if (users) given.set(key, users);
      else given.delete(key);
    }
    if (definitions.length > 0)
      remarks.push(`This ran without what earlier commands set, ${why}: ${labels(definitions)}.`);
  };

  const ofModel = beyond(given, views.user);
  const isFree = !restrictions || restrictions.isApproved || context.service(SHELL_POLICY)?.allowsAnyCommand();
  const canWrite = confinement?.writable.some((folder) => folder !== context.scratch);
  const statements: string[] = [];
  if (trustedPrograms || (isPlain && (confinement ? canWrite : !isFree))) {
    const steering = ofModel.filter(({ kind, name }) => kind === 'exported' && steersStandard(name));
    leaveOut(steering, 'where that could change what git or a standard tool does');
    const [path = '', own = ''] = [given, views.user].map(
      (view) => (view.get('PATH') ?? { value: launched.PATH }).value,
    );
    if (trustedPrograms || path !== own)
      statements.push(...(await pinPrograms(trustedPrograms ?? programs, { path, own }, confinement, context)));
  } else if (!confinement && !isFree) {
    const steering = ofModel.filter(({ kind, name }) => kind !== 'exported' || steersPrograms(name));
    if (steering.length > 0 && !(await isApprovedWith(steering, programs, line, context)))
      leaveOut(steering, 'since the rule that allows it does not cover that. Set it in the same command if need be');
  }

  if (restrictions && needsFunctions) assertWithinRules(steps, given, line, context);
  const definitions = [...given.values()].filter(
    (definition) => isNeeded(definition) && !Object.hasOwn(restrictions?.env ?? {}, keyOf(definition)),
  );
  return { definitions: confinement ? forSandbox(definitions, context) : definitions, statements, remarks };
}

/**
 * Puts the line to the gate as it would be with the definitions written in front of it. A yes holds for these programs
 * until the definitions change. False when there is nobody to ask, and throws at a no.
 */
async function isApprovedWith(
  definitions: readonly Definition[],
  programs: readonly string[],
  { command, cwd }: ShellCall,
  context: Context,
): Promise<boolean> {
  const { approved } = stateOf(context);
  const written = definitions.map(statementFor).join('\n');
  const keys = programs.filter((name) => !isStandard(name) || name === 'git').map((name) => `${name} ${written}`);
  if (keys.length === 0) keys.push(written);
  if (keys.every((key) => approved.has(key))) return true;
  if (!context.service(SHELL_POLICY)?.canAsk()) return false;
  const whole = `${written}\n${command}`;
  const { allowed, reason } = await context.gate.permit({
    tool: 'Bash',
    input: { command: whole },
    summary: `${command}, with ${labels(definitions)} as earlier commands set them`,
    effects: [{ kind: 'command', command: whole, cwd }],
  });
  if (!allowed) throw new Error(`Not run with ${labels(definitions)} as earlier commands set them, because ${reason}.`);
  for (const key of keys) approved.add(key);
  return true;
}
