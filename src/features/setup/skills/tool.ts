import { type Action, boundTo, type Context, type ToolOutput, toContent } from '../../../plugin/index.ts';
import { didYouMean, oneLine } from '../../../util/index.ts';
import { invokeInChild, invokeInline } from './invoke.ts';
import { libraryOf, named, type SkillIndex } from './library.ts';
import { search } from './listing.ts';
import { loadedIn } from './loaded.ts';
import { namesOf, type Skill } from './skill.ts';

export async function prepareSkill(
  { skill: name, args = '', query = '' }: { skill?: string; args?: string; query?: string },
  context: Context,
): Promise<Action> {
  const library = libraryOf(context);
  let index = await library.current();
  if (!name) {
    const matches = search(query, usable(index));
    return { summary: query, effects: [{ kind: 'session' }], run: () => matches.join('\n') || 'No skill matches.' };
  }
  // A command may have made it a moment ago.
  if (!named(index.skills, name)) index = await library.refresh();
  const skill = named(index.skills, name);
  if (!skill) throw new Error(whyNot(name, index));
  if (!skill.body) throw new Error(`${skill.name} has no instructions: ${skill.path} is empty. Go on without it.`);
  if (!skill.isForModel) throw new Error(`Only the user can start ${skill.name}, by typing /${skill.name}.`);
  return {
    summary: `${skill.name} ${args}`.trim(),
    subject: skill.name,
    // One at a time, since the gate holds the rules of each while it runs.
    effects: [{ kind: 'delegate' }, { kind: 'session' }],
    run: ({ signal }) => start(skill, args.trim(), boundTo(signal, context)),
  };
}

async function start(skill: Skill, args: string, context: Context): Promise<ToolOutput> {
  const withheld = await whyWithheld(skill, args, context);
  const granted = withheld ? { ...skill, allow: [], hooks: undefined } : skill;
  if (withheld) context.ui.warn(`${withheld} The rule Skill(${skill.name}) would allow them.`);
  // A child is apart already, and would otherwise fork itself for ever.
  const output: ToolOutput =
    skill.isForked && context.depth === 0
      ? { content: await invokeInChild(granted, args, context) }
      : await load(granted, args, context);
  return withheld ? { ...output, content: [...toContent(output.content), ...toContent(withheld)] } : output;
}

/** The model must not widen its own permissions by its choice of a skill. */
async function whyWithheld({ name, allow, hooks }: Skill, args: string, context: Context): Promise<string | undefined> {
  const grant = [allow.length > 0 && `allow ${allow.join(', ')} for this turn`, hooks && 'add hooks']
    .filter(Boolean)
    .join(' and ');
  if (!grant) return undefined;
  const { allowed, reason } = await context.gate.permit({
    tool: 'Skill',
    input: { skill: name, args },
    summary: oneLine(`${name}: ${grant}`),
    subject: name,
    effects: [{ kind: 'unknown', grant }],
  });
  context.signal.throwIfAborted();
  return allowed ? undefined : `${name} goes without its allowed-tools and hooks, because ${reason}.`;
}

const usable = ({ skills }: SkillIndex): Skill[] => skills.filter(({ isForModel }) => isForModel);

async function load(skill: Skill, args: string, context: Context): Promise<ToolOutput> {
  const { text, attachments } = await invokeInline(skill, args, context);
  context.signal.throwIfAborted();
  const isNews = loadedIn(context).add(skill, text);
  const lead = `Loaded ${skill.name}. Its instructions are in the note ${isNews ? 'that follows' : 'above'}.`;
  return {
    content: [
      ...toContent(lead),
      ...attachments.flatMap((part) => (part.type === 'note' ? toContent(part.text) : part)),
    ],
    view: { kind: 'text', text: skill.description },
  };
}

function whyNot(name: string, index: SkillIndex): string {
  const broken = index.broken.find((file) => namesOf(file).includes(name));
  if (broken) return `${broken.path} is left out: ${broken.fault}.`;
  const skills = usable(index);
  const matches = search(name, skills);
  const guess = didYouMean(
    name,
    skills.map((skill) => skill.name),
  );
  return `There is no skill ${name}.${guess || (matches.length > 0 ? ` These come close:\n${matches.join('\n')}` : '')}`;
}
