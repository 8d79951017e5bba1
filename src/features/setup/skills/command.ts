import type { Context, UserPart } from '../../../plugin/index.ts';
import { UsageError } from '../../../util/index.ts';
import { catalogueOf, typedNames } from './catalogue.ts';
import { invokeApart, invokeHere } from './invoke.ts';
import { loadedIn, noteFor } from './loaded.ts';

/** `/name args`. The message is what the user typed, and the instructions go beside it as a note. */
export async function runSkill(name: string, args: string, context: Context): Promise<void> {
  const skill = (await catalogueOf(context).refresh()).skills.find((skill) => skill.name === name);
  if (!skill) throw new UsageError(`/${name} is no longer there. See /skills.`);
  const typed: UserPart = { type: 'text', text: `/${typedNames(context)(skill)} ${args}`.trim() };

  if (skill.isForked) {
    const answer = await invokeApart(skill, args, context);
    const text = `A separate session has carried out /${name}. Give the user its answer in full:\n\n${answer}`;
    context.enqueueTurn([{ type: 'note', kind: 'answer', text }, typed]);
  } else {
    const { text, attachments } = await invokeHere(skill, args, context);
    context.enqueueTurn([...attachments, noteFor(skill, text), typed]);
    loadedIn(context).expect(skill, text);
  }
}
