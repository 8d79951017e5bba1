// The skills as `/skills`, the inventory and the doctor tell of them.

import type { Checkup, Context, Finding, InventoryItem } from '../../../plugin/index.ts';
import { didYouMean, displayPath, oneLine, plural, UsageError } from '../../../util/index.ts';
import { catalogueOf, named, type Shelf, shelve, typedNames } from './catalogue.ts';
import { findIn, skillPlaces } from './find.ts';
import { namesOf, type Skill } from './skill.ts';
import { UNTRUSTED } from './trust.ts';

export async function showSkills(wanted: string, context: Context): Promise<void> {
  const shelf = await catalogueOf(context).refresh();
  const { ui, cwd } = context;
  const typedName = typedNames(context);
  const titleOf = (skill: Skill): string =>
    skill.isForUser ? `/${typedName(skill)} ${skill.argumentHint}`.trim() : skill.name;

  if (wanted) {
    const skill = named(shelf.skills, wanted);
    const names = shelf.skills.map(({ name }) => name);
    if (!skill) throw new UsageError(`There is no skill ${wanted}.${didYouMean(wanted, names)}`);
    const head = [titleOf(skill), displayPath(skill.path, cwd), skill.description, ...traitsOf(skill), ...skill.flaws];
    return ui.show(`${head.join('\n')}\n\n${skill.body}`);
  }

  const rows = shelf.skills.map((skill) => [titleOf(skill), skill.place.scope, oneLine(skill.description, 80)]);
  ui.show(
    rows.length > 0
      ? { kind: 'table', rows }
      : 'There are no skills. Write .harness-code/skills/NAME/SKILL.md, or turn a session into one with /make-skill.',
  );
  const remarks = [
    ...faultsIn(shelf).map(({ path, fault }) => `${displayPath(path, cwd)}: ${fault}.`),
    ...shelf.shadowed.map((skill) => `${displayPath(skill.path, cwd)}: ${whyShadowed(skill, shelf, cwd)}.`),
  ];
  if (remarks.length > 0) ui.show(remarks.join('\n'));
}

export function inventoryOf(shelf: Shelf, { cwd }: Context): InventoryItem[] {
  const item = ({ place, name, path }: Skill): InventoryItem => ({ kind: place.kind, name, source: path });
  return [
    ...shelf.skills.map((skill) => ({
      ...item(skill),
      detail: [oneLine(skill.description, 100), ...traitsOf(skill)].join('; '),
      fault: skill.flaws.join('; ') || undefined,
    })),
    ...shelf.shadowed.map((skill) => ({ ...item(skill), fault: whyShadowed(skill, shelf, cwd) })),
    ...shelf.broken.map((file) => ({
      kind: file.place.kind,
      name: namesOf(file)[0] ?? '',
      source: file.path,
      fault: file.fault,
    })),
  ];
}

export async function checkSkills({ workspace, setup, plugins }: Checkup): Promise<Finding[]> {
  const found = await Promise.all(skillPlaces(setup, plugins).map((place) => findIn(place, workspace, setup)));
  const shelf = shelve(found.flat(), setup.isTrusted, setup);
  const warnings = faultsIn(shelf).map(
    ({ path, fault }): Finding => ({
      subject: 'Skills',
      status: 'warning',
      detail: `${displayPath(path, setup.cwd)}: ${fault}.`,
      remedy: fault.endsWith(UNTRUSTED) ? 'Run "harness trust".' : 'Mend the file, or remove it.',
    }),
  );
  const counted = (kind: string): string =>
    plural(shelf.skills.filter(({ place }) => place.kind === kind).length, kind);
  const detail = `${counted('skill')} and ${counted('command')}`;
  return shelf.skills.length > 0 ? [{ subject: 'Skills', status: 'ok', detail }, ...warnings] : warnings;
}

const faultsIn = ({ skills, broken }: Shelf): { path: string; fault: string }[] => [
  ...broken,
  ...skills.flatMap(({ path, flaws }) => flaws.map((fault) => ({ path, fault }))),
];

const whyShadowed = ({ name }: Skill, { skills }: Shelf, cwd: string): string =>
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
