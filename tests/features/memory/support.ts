import { existsSync, readdirSync } from 'node:fs';
import { call } from '../../support/project.ts';

export const remember = (title, content, more = {}) => call('MemoryWrite', { title, content, ...more });
export const lookup = (query, more = {}) => call('MemoryLookup', { query, ...more });
export const idsIn = (text) => text.match(/^(?:project|global|claude)\/\S+/gm) ?? [];

/** Runs the calls in a new session, and gives their results. */
export async function inSession(p, calls, args = [], options = {}) {
  p.model.add(calls, 'Over.');
  const { stderr } = await p.run(['-p', 'go', ...args], options);
  return Object.assign(p.results(), { stderr });
}

/** The project's folder of memories, and ways to fill and read it. */
export async function shelfOf(p) {
  const [, folder] = /kept in (.*)/.exec((await p.run(['memory', 'list'])).stdout);
  const names = (below = '') =>
    existsSync(`${folder}/${below}`)
      ? readdirSync(`${folder}/${below}`, { recursive: below !== '' })
          .filter((name) => /(?<!MEMORY)\.md$/.test(name))
          .sort()
      : [];
  return {
    folder,
    names,
    put: (name, content, fields = '') =>
      p.write(`${folder}/${name}.md`, `---\ntitle: ${name}\n${fields}\n---\n${content}\n`),
    read: (name) => p.read(`${folder}/${name}.md`),
  };
}
