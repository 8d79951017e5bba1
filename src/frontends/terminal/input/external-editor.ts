import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decodeSaved } from '../../../util/index.ts';

/** Opens `text` in the user's editor, which must have the terminal. Rejects when the editor fails. */
export async function editOutside(text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const folder = mkdtempSync(join(tmpdir(), 'harness-draft-'));
  const path = join(folder, 'prompt.md');
  try {
    writeFileSync(path, text);
    // The variable may hold flags, as in `code --wait`. The shell must outlast a Ctrl+C that the editor survives.
    const child = spawn('sh', ['-c', `trap : INT QUIT; ${editor} "$1"`, 'sh', path], { stdio: 'inherit' });
    const status = await new Promise((resolve) => child.on('error', resolve).on('exit', resolve));
    if (status !== 0) throw new Error(`The editor (${editor}) failed, so the draft is as it was.`);
    return decodeSaved(readFileSync(path)).replace(/\r?\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
