import { call, project } from '../../support/project.ts';
import { open, textIn } from '../open.ts';

export const file = (body, head = 'description: About it') => `---\n${head}\n---\n${body}\n`;
export const load = (skill, args = undefined) => call('Skill', { skill, args });
export const bash = (command) => call('Bash', { command });

/** A session that reads the user's and the project's files. `told` gives what the latest request said. */
export async function withSkills(files, script = ['ok'], { arrange, options, ...rest } = {}) {
  const p = await project({ files, script, ...rest });
  arrange?.(p);
  const reopen = (more = {}) => open(p, { readSettingsFiles: true, ...options, ...more });
  return { ...p, reopen, session: await reopen(), told: (at = -1) => textIn(p.model.requests.at(at)) };
}
