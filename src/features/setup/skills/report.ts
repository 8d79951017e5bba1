// The skills as `/skills`, the inventory and the doctor tell of them.

import type { Checkup, Context, Finding, InventoryItem } from '../../../plugin/index.ts';
import { didYouMean, displayPath, oneLine, plural, UsageError } from '../../../util/index.ts';
import { indexByName, libraryOf, named, SKILL_FILES, type SkillIndex, typedNames } from './library.ts';
import { namesOf, type Skill } from './skill.ts';

export async function showSkills(wanted: string, context: Context): Promise<void> {
  const index = await libraryOf(context).refresh();
  const { ui, cwd } = context;
  const typedName = typedNames(context);
  const titleOf = (skill: Skill): string =>
    skill.isForUser ? `/${typedName(skill)} ${skill.argumentHint}`.trim() : skill.name;

  if (wanted) {
    const skill = named(index.skills, wanted);
    const names = index.skills.map(({ name }) => name);
    if (!skill) throw new UsageError(`There is no skill ${wanted}.${didYouMean(wanted, names)}`);
    const head = [titleOf(skill), displayPath(skill.path, cwd), skill.description, ...traitsOf(skill), ...skill.flaws];
    return ui.show(`${head.join('\n')}\n\n${skill.body}`);
  }

  const rows = index.skills.map((skill) => [titleOf(skill), skill.place.scope, oneLine(skill.description, 80)]);
  ui.show(
    rows.length > 0
      ? { kind: 'table', rows }
      : 'There are no skills. Write .harness-code/skills/NAME/SKILL.md, or turn a session into one with /make-skill.',
  );
  const remarks = [
    ...faultsIn(index).map(({ path, fault }) => `${displayPath(path, cwd)}: ${fault}.`),
    ...index.shadowed.map((skill) => `${displayPath(skill.path, cwd)}: ${whyShadowed(skill, index, cwd)}.`),
  ];
  if (remarks.length > 0) ui.show(remarks.join('\n'));
}

export function inventoryOf(index: SkillIndex, { cwd }: Context): InventoryItem[] {
  const item = ({ place, name, path }: Skill): InventoryItem => ({ kind: place.kind, name, source: path });
  return [
    ...index.skills.map((skill) => ({
      ...item(skill),
      detail: [oneLine(skill.description, 100), ...traitsOf(skill)].join('; '),
      fault: skill.flaws.join('; ') || undefined,
    })),
    ...index.shadowed.map((skill) => ({ ...item(skill), fault: whyShadowed(skill, index, cwd) })),
    ...index.broken.map((file) => ({
      kind: file.place.kind,
      name: namesOf(file)[0] ?? '',
      source: file.path,
      fault: file.fault,
    })),
  ];
}

export async function checkSkills(checkup: Checkup): Promise<Finding[]> {
  const { findings, ...found } = await SKILL_FILES.check('Skills', checkup);
  const index = indexByName(found);
  const counted = (kind: string): string =>
    plural(index.skills.filter(({ place }) => place.kind === kind).length, kind);
  const detail = `${counted('skill')} and ${counted('command')}`;
  return index.skills.length > 0 ? [{ subject: 'Skills', status: 'ok', detail }, ...findings] : findings;
}

const faultsIn = ({ skills, broken }: SkillIndex): { path: string; fault: string }[] => [
  ...broken,
  ...skills.flatMap(({ path, flaws }) => flaws.map((fault) => ({ path, fault }))),
];

const whyShadowed = ({ name }: Skill, { skills }: SkillIndex, cwd: string): string =>
  `${displayPath(named(skills, name)?.path ?? '', cwd)} has the same name, and comes first`;

function traitsOf({ isForUser, isForModel, isForked, paths, allow, deny, hooks, model, effort }: Skill): string[] {
  return [
    !isForUser && 'not a command',
    !isForModel && 'hidden from the model',
    isForked && 'runs in a child session',
    paths.length > 0 && `for ${paths.join(', ')}`,
    allow.length > 0 && `allows ${allow.join(', ')}`,
    deny.length > 0 && `denies ${deny.join(', ')}`,
    hooks !== undefined && 'has hooks',
    model && `model ${model}`,
    effort && `effort ${effort}`,
  ].flatMap((trait) => trait || []);
}
