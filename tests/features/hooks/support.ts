import { jsonLines, project } from '../../support/project.ts';

/** Keeps each input, for `seen`. */
export const RECORD = 'cat >> "$CLAUDE_PROJECT_DIR/seen.jsonl"';

/** One group of hooks. A string is a command. */
export const on = (matcher, ...hooks) => ({
  matcher,
  hooks: hooks.map((hook) => (typeof hook === 'string' ? { type: 'command', command: hook } : hook)),
});

export const prints = (json) => `echo '${JSON.stringify(json)}'`;
export const specific = (hookEventName, fields) => ({ hookSpecificOutput: { hookEventName, ...fields } });

/** A project whose user has these hooks in Claude Code's settings. */
export async function hooked(hooks, { settings = {}, files = {}, ...options } = {}) {
  const p = await project({ ...options, files: { '~/.claude/settings.json': { hooks, ...settings }, ...files } });
  return Object.assign(p, { seen: () => (p.exists('seen.jsonl') ? jsonLines(p.read('seen.jsonl')) : []) });
}
