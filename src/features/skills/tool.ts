import type { Context } from '../../core/extension.ts';
import { toContent } from '../../core/messages.ts';
import { didYouMean } from '../../core/text.ts';
import type { Action, ToolOutput } from '../../core/tool.ts';
import { catalogueOf, named, type Shelf } from './catalogue.ts';
import { invokeApart, invokeHere } from './invoke.ts';
import { search } from './listing.ts';
import { loadedIn } from './loaded.ts';
import { namesOf, type Skill } from './skill.ts';

export async function prepareSkill(
  { skill: name, args = '', query = '' }: { skill?: string; args?: string; query?: string },
  context: Context,
): Promise<Action> {
  const catalogue = catalogueOf(context);
  let shelf = await catalogue.current();
  if (!name) {
    const matches = search(query, usable(shelf));
    return { summary: query, effects: [{ kind: 'session' }], run: () => matches.join('\n') || 'No skill matches.' };
  }
  // A command may have made it a moment ago.
  if (!named(shelf.skills, name)) shelf = await catalogue.refresh();
  const skill = named(shelf.skills, name);
  if (!skill) throw new Error(whyNot(name, shelf));
  if (!skill.isForModel) throw new Error(`Only the user can start ${skill.name}, by typing /${skill.name}.`);
  return {
    summary: `${skill.name} ${args}`.trim(),
    subject: skill.name,
    // One at a time, since the gate holds the rules of each while it runs.
    effects: [{ kind: 'delegate' }, { kind: 'session' }],
    // A child is apart already, and would otherwise fork itself for ever.
    run: () => (skill.isForked && context.depth === 0 ? invokeApart : load)(skill, args.trim(), context),
  };
}

const usable = ({ skills }: Shelf): Skill[] => skills.filter(({ isForModel }) => isForModel);

async function load(skill: Skill, args: string, context: Context): Promise<ToolOutput> {
  const { text, attachments } = await invokeHere(skill, args, context);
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

function whyNot(name: string, shelf: Shelf): string {
  const broken = shelf.broken.find((file) => namesOf(file).includes(name));
  if (broken) return `${broken.path} is left out: ${broken.fault}.`;
  const skills = usable(shelf);
  const matches = search(name, skills);
  const guess = didYouMean(
    name,
    skills.map((skill) => skill.name),
  );
  return `There is no skill ${name}.${guess || (matches.length > 0 ? ` These come close:\n${matches.join('\n')}` : '')}`;
}
