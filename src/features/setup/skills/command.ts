import type { Context, UserPart } from '../../../plugin/index.ts';
import { invokeInChild, invokeInline } from './invoke.ts';
import { loadedIn, noteFor } from './loaded.ts';
import type { Skill } from './skill.ts';

/** `/name args`. The message is what the user typed, and the instructions go beside it as a note. */
export async function runSkill(skill: Skill, typedName: string, args: string, context: Context): Promise<void> {
  const typed: UserPart = { type: 'text', text: `/${typedName} ${args}`.trim() };

  if (skill.isForked) {
    const answer = await invokeInChild(skill, args, context);
    const text = `A separate session has carried out /${skill.name}. Give the user its answer in full:\n\n${answer}`;
    context.enqueueTurn([{ type: 'note', kind: 'answer', text }, typed]);
  } else {
    const { text, attachments } = await invokeInline(skill, args, context);
    context.enqueueTurn([...attachments, noteFor(skill, text), typed]);
    loadedIn(context).expect(skill, text);
  }
}
