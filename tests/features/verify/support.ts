import { BYPASS, call, project } from '../../support/project.ts';

/** `sh test.sh` passes unless `a.js` holds "bug", and counts its runs outside the project. */
export const FILES = {
  'package.json': { scripts: { test: 'sh test.sh' } },
  'test.sh': 'echo run >> "$HOME/runs"; echo tested; ! grep -qs bug a.js\n',
};

export const bash = (command, more = {}) => call('Bash', { command, ...more });
export const write = (file_path, content = 'fine\n') => call('Write', { file_path, content });
export const CHECK = bash('sh test.sh');
export const ANSWER = 'I wrote the file.';

/** The reminders that the model was sent. */
export const remindersOf = (p) =>
  p
    .events()
    .flatMap(({ type, message }) => (type === 'user' ? message.content : []))
    .flatMap(({ kind, text }) => (kind === 'continue' ? text : []));

/** Runs a script to its end, with enough answers after it for any reminders. */
export async function run(script, { files = FILES, verify, args = [BYPASS], answer = ANSWER } = {}) {
  const p = await project({ files, script: [...script, ...Array(6).fill(answer)] });
  const settings = verify ? ['--settings', JSON.stringify({ verify })] : [];
  const { stdout } = await p.run(['-p', 'go', '--output-format', 'json', ...settings, ...args]);
  const { receipt, reason } = JSON.parse(stdout);
  return {
    p,
    receipt,
    reason,
    reminders: p.logs().length > 0 ? remindersOf(p) : undefined,
    runs: p.exists('~/runs') ? p.read('~/runs').split('\n').length - 1 : 0,
  };
}
