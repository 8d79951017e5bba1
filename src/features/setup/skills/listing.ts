// What the model is told of the skills, and how it finds the rest.
import { oneLine } from '../../../util/index.ts';
import { MAX_DESCRIPTION } from './names.ts';
import type { Skill } from './skill.ts';

const BUDGET = 6000;
const LEAN_BUDGET = 800;
/** Descriptions are cut to the first of these lengths at which all skills fit. */
const LENGTHS = [MAX_DESCRIPTION, 400, 200, 120, 80, 40];
const MAX_MATCHES = 10;

const lineOf = ({ name, argumentHint, description, place }: Skill, length: number): string =>
  `${name}${argumentHint ? ` ${argumentHint}` : ''}${place.package ? ` (for work in ${oneLine(place.package)}/)` : ''}: ${oneLine(description, length)}`;

/** Descriptions while they fit the budget, then names, then a count. `share` is the part of the budget to use. */
export function listing(skills: readonly Skill[], isBrief: boolean, share = 1): string | undefined {
  if (skills.length === 0) return undefined;
  const budget = (isBrief ? LEAN_BUDGET : BUDGET) * share;
  const lead = 'When one of these skills fits the task, first call Skill with {"skill": NAME}';
  for (const length of LENGTHS) {
    // Counted first, since few lengths fit and writing them all out takes time.
    const size = ({ name, argumentHint = '', description, place }: Skill): number =>
      name.length +
      argumentHint.length +
      Math.min(description.length, length) +
      4 +
      (place.package ? place.package.length + 16 : 0);
    if (skills.reduce((sum, skill) => sum + size(skill), 0) <= budget)
      return `${lead}:\n${skills.map((skill) => lineOf(skill, length)).join('\n')}`;
  }
  let room = budget;
  const names: string[] = [];
  for (const { name } of skills) {
    room -= name.length + 2;
    if (room >= 0) names.push(name);
  }
  const more = names.length < skills.length ? `, and ${skills.length - names.length} more` : '';
  return `${lead}. {"query": WORDS} searches their descriptions.\n${names.join(', ')}${more}`;
}

/** A line for each of the best matches. */
export function search(query: string, skills: readonly Skill[]): string[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const scoreOf = ({ name, description }: Skill): number =>
    words.reduce(
      (score, word) =>
        score + 2 * Number(name.toLowerCase().includes(word)) + Number(description.toLowerCase().includes(word)),
      0,
    );
  return skills
    .map((skill) => ({ skill, score: scoreOf(skill) }))
    .filter(({ score }) => score > 0 || words.length === 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES)
    .map(({ skill }) => lineOf(skill, 400));
}
