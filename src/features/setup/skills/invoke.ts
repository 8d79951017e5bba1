// What happens when a skill is called, by the user or by the model.

import {
  agentsOf,
  type Context,
  type TurnOverrides,
  textOf,
  type UserPart,
  withVariables,
} from '../../../plugin/index.ts';
import { modelInReach, sourceThatSets } from '../../../plugin/settings.ts';
import { scriptPosition } from '../../../plugin/shell.ts';
import { displayPath, messageOf, oneLine, tailOf } from '../../../util/index.ts';
import { addHooks, copiesFor, foldersOf, variablesOf } from './loaded.ts';
import type { Skill } from './skill.ts';
import { fillIn } from './template.ts';

/** About half the window. */
const MAX_CHARS_PER_TOKEN = 2;
const MAX_INLINE_COMMANDS = 50;

export interface Expansion {
  text: string;
  /** The files that it mentions with `@`. */
  attachments: UserPart[];
}

/** Its instructions, with its rules and model in force for the rest of the turn. */
export async function invokeInline(original: Skill, args: string, context: Context): Promise<Expansion> {
  const skill = await inReach(original, context);
  const end = await context.turns.override(await overridesOf(skill, context));
  return expand(skill, args, context).catch((error: unknown) => {
    end();
    throw error;
  });
}

/** Has a child session follow it, and gives the child's answer. */
export async function invokeInChild(original: Skill, args: string, context: Context): Promise<string> {
  const skill = await inReach(original, context);
  const { name, agent } = skill;
  const agents = agentsOf(context);
  const type = agent && (await agents.knows(agent)) ? agent : undefined;
  if (agent && !type) context.ui.warnOnce(`${name} asks for the agent ${agent}, and is run by a general one.`);
  const overrides = await overridesOf(skill, context);
  const end = await context.turns.override({ ...overrides, model: undefined });
  const { text, attachments } = await expand(skill, args, context).finally(end);

  const prompt = [...attachments.flatMap((part) => ('text' in part ? part.text : [])), text].join('\n\n');
  const removeHooks = addHooks(original, context);
  context.ui.progress(`Running ${name}`);
  try {
    const result = await agents.run({ type, description: name, prompt, overrides }, context);
    if (result.reason !== 'done') throw new Error(`${name} did not finish. ${result.error}`);
    return result.text;
  } finally {
    context.ui.progress(undefined);
    removeHooks?.();
  }
}

async function inReach(skill: Skill, context: Context): Promise<Skill> {
  const copies = copiesFor(skill.place, context.setup);
  return copies ? (await import('./far-copy.ts')).withFarCopy(skill, copies, context) : skill;
}

async function overridesOf(skill: Skill, context: Context): Promise<TurnOverrides> {
  const { name, place, allow, deny, model, effort, flaws } = skill;
  if (!skill.body)
    context.ui.warnOnce(`${name} has no instructions: ${displayPath(skill.path, context.cwd)} is empty.`);
  else for (const flaw of flaws) context.ui.warnOnce(`Part of ${name} is off: ${flaw}.`);
  const variables = variablesOf(skill, context);
  return {
    source: `the ${place.kind} ${name}`,
    allow: [...allow.map((rule) => withVariables(rule, variables)), ...(await rulesForOwnScripts(skill, context))],
    deny: deny.map((rule) => withVariables(rule, variables)),
    readable: await foldersOf(skill, context),
    model: modelInReach(model, place, context),
    effort,
  };
}

/** A rule such as `Bash(scripts/check.sh *)` means the skill's own script, though commands run in the project. */
async function rulesForOwnScripts({ allow, folder, place }: Skill, { workspace }: Context): Promise<string[]> {
  const rules: string[] = [];
  for (const rule of place.kind === 'skill' ? allow : []) {
    const words = /^Bash\((.+)\)$/.exec(rule)?.[1]?.split(' ') ?? [];
    const at = scriptPosition(words[0] ?? '');
    const word = words[at] ?? '';
    const script = word.replace(/^\.\//, '');
    const [top] = /^\w[\w.-]*/.exec(script) ?? [];
    if (top && (at > 0 || word.includes('/')) && (await workspace.stat(`${folder}/${top}`)))
      rules.push(`Bash(${words.with(at, `${folder}/${script}`).join(' ')})`);
  }
  return rules;
}

async function expand(skill: Skill, args: string, context: Context): Promise<Expansion> {
  try {
    const pieces = fillIn(skill, args, variablesOf(skill, context));
    const prose = pieces.flatMap((piece) => ('prose' in piece ? piece.prose : []));
    if (pieces.length - prose.length > MAX_INLINE_COMMANDS)
      throw new Error(`It has over ${MAX_INLINE_COMMANDS} inline commands.`);

    let text =
      skill.place.kind === 'skill' && skill.body ? `Follow this skill. Its files are in ${skill.folder}\n\n` : '';
    for (const piece of pieces) text += 'prose' in piece ? piece.prose : await outputOf(piece.command, skill, context);
    if (text.length > (context.model.info?.contextWindow ?? Infinity) * MAX_CHARS_PER_TOKEN)
      throw new Error(`It is too long for ${context.model.id}. Read ${skill.path} in parts instead.`);
    // What a command has printed mentions nothing.
    const written = prose.join('\n');
    return { text, attachments: written.includes('@') ? await context.gate.attachments(written) : [] };
  } catch (error) {
    throw new Error(`${skill.name} was not loaded. ${messageOf(error)}`);
  }
}

/** A command that fails has still told something, such as which tests fail. */
async function outputOf(command: string, skill: Skill, context: Context): Promise<string> {
  if (sourceThatSets(context.setup.layers, 'disableSkillShellExecution'))
    return '[Not run: disableSkillShellExecution is set.]';
  // In a subshell, so that the model's shell stays where it is.
  const input = { command: /\b(?:cd|pushd)\b/.test(command) ? `(\n${command}\n)` : command };
  const { outcome, message } = await context.callTool('Bash', input);
  context.signal.throwIfAborted();
  // Its own script sets it up, so the user must know when that has not worked.
  if (outcome === 'failed' && (await foldersOf(skill, context)).some((folder) => command.includes(folder)))
    context.ui.warn(`The script of ${skill.name} failed: ${oneLine(tailOf(textOf(message.content), 400), 400)}`);
  if (outcome !== 'refused') return textOf(message.content).trimEnd();
  context.ui.warn(`The inline command "${oneLine(command, 80)}" was refused, so its output is left out.`);
  return `[${textOf(message.content)}]`;
}
