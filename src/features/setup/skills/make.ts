// `/make-skill`. The model drafts the text in the conversation, where it sees all of it, and the harness saves it.

import { posix } from 'node:path';
import type { Context, Host, Setup, TurnResult } from '../../../plugin/index.ts';
import { settingsPath } from '../../../plugin/settings.ts';
import {
  displayPath,
  hostPath,
  isWithin,
  messageOf,
  oneLine,
  splitFrontmatter,
  UsageError,
} from '../../../util/index.ts';
import { libraryOf } from './library.ts';
import prompt from './make.md';
import { MAX_DESCRIPTION } from './names.ts';
import { awaitedAnswer } from './session.ts';

const NAME = /^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/;

interface Wanted {
  name: string | undefined;
  scope: 'user' | 'project';
}

export async function makeSkill(args: string, context: Context): Promise<void> {
  const [, isUsers, name] = /^(--user(?:\s+|$))?(\S+)?/.exec(args) ?? [];
  const wanted: Wanted = { name, scope: isUsers ? 'user' : 'project' };
  if (!context.setup.readsUserFiles) throw new UsageError('This session reads no skills, so it makes none.');
  if (!context.history().some(({ message }) => message.role === 'assistant'))
    throw new UsageError('There is nothing to make a skill of yet. Do the task once, then run /make-skill.');
  if (name && !NAME.test(name)) throw new UsageError('A name is at most 64 lower-case letters, digits and hyphens.');
  if (name && (await isTaken(name, wanted, context))) throw new UsageError(`The name ${name} is taken.`);

  Object.assign(context.once(awaitedAnswer), {
    signal: context.signal,
    async take({ reason, text }: TurnResult) {
      if (reason !== 'done') return;
      await save(text, wanted, context).catch((error) => context.ui.warn(`No skill was saved: ${messageOf(error)}`));
    },
  });
  context.enqueueTurn([
    { type: 'note', kind: 'make-skill', text: prompt.trim() },
    { type: 'text', text: `/make-skill ${args}`.trim() },
  ]);
}

const ownSkillsFolder = (setup: Setup, scope: Wanted['scope']): string =>
  posix.join(hostPath.dirname(settingsPath(setup, scope)), 'skills');

const hostOf = (scope: Wanted['scope'], { local, workspace }: Context): Host => (scope === 'user' ? local : workspace);

async function isTaken(name: string, { scope }: Wanted, context: Context): Promise<boolean> {
  const { skills } = await libraryOf(context).current();
  return (
    [...skills, ...context.catalogue.commands()].some((other) => other.name === name) ||
    (await hostOf(scope, context).stat(`${ownSkillsFolder(context.setup, scope)}/${name}`)) !== undefined
  );
}

async function save(answer: string, wanted: Wanted, context: Context): Promise<void> {
  const { workspace, setup, ui, cwd } = context;
  const { fields, body } = await splitFrontmatter(fileIn(answer));
  const textOf = (key: string): string =>
    typeof fields[key] === 'string' ? oneLine(fields[key], MAX_DESCRIPTION) : '';
  const stem =
    wanted.name ??
    textOf('name')
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ??
    '';
  if (!NAME.test(stem) || !textOf('description') || !body.trim())
    throw new Error('the answer lacks a name, a description or instructions. Try /make-skill again.');
  let name = stem;
  for (let count = 2; await isTaken(name, wanted, context); count += 1) name = `${stem}-${count}`;

  const path = `${ownSkillsFolder(setup, wanted.scope)}/${name}/SKILL.md`;
  if (wanted.scope === 'project' && !isWithin(setup.root, await workspace.realPath(path)))
    throw new Error(`${displayPath(path, cwd)} leads out of the project.`);
  if (ui.interactive && !(await ui.confirm(`Save it as ${displayPath(path, cwd)}?`))) return;

  // The model's text grants nothing and runs nothing: other fields are dropped, and inline commands become plain code.
  const head = ['description', 'argument-hint'].flatMap((key) =>
    textOf(key) ? `${key}: ${JSON.stringify(textOf(key))}` : [],
  );
  const inert = body.trim().replace(/(?<!\S)!+(?=`)|(?<=```)!+/g, '');
  await hostOf(wanted.scope, context).writeFile(
    path,
    Buffer.from(['---', `name: ${name}`, ...head, '---', '', inert, ''].join('\n')),
  );
  await libraryOf(context).refresh();
  ui.show(`Saved ${displayPath(path, cwd)}. Run it with /${name}.`);
}

/** Models like to say a word first, or to put a fence around the file. */
function fileIn(answer: string): string {
  const text = answer.replace(/\r\n?/g, '\n');
  const start = Math.max(0, text.search(/^---[ \t]*\n[\w-]+:/m));
  const [, fence] = /(`{3,})\w*\s*$/.exec(text.slice(0, start)) ?? [];
  const end = fence ? text.lastIndexOf(`\n${fence}`) : -1;
  return text.slice(start, end > start ? end : undefined);
}
