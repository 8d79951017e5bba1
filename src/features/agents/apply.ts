import { posix } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { Context } from '../../core/extension.ts';
import { displayPath } from '../../core/paths.ts';
import { plural } from '../../core/text.ts';
import type { Action } from '../../core/tool.ts';
import type { FileDiff, View } from '../../core/ui.ts';
import { fields } from './git.ts';
import { assertOutOfReach, forget, inTurn, isLive, repositoryOf } from './worktree.ts';

const MAX_PREVIEW_BYTES = 1024 * 1024;

export async function prepareApply(name: string, context: Context): Promise<Action> {
  const { workspace, cwd } = context;
  const repository = await repositoryOf(context);
  const { top, folder, git } = repository;
  const path = `${folder}/${name}.patch`;
  const info = /^[\w-]+$/.test(name) ? await workspace.stat(path) : undefined;
  if (!info) throw new Error(`There are no changes named ${name}. They may have been applied already.`);
  await assertOutOfReach(repository, workspace);
  if (await isLive(name, repository, workspace))
    throw new Error(`The agent has gone on from ${name}. Wait for it, or resume it, and apply what it then reports.`);

  const apply = (...flags: string[]): Promise<string> =>
    git(['apply', '--whitespace=nowarn', ...flags, path]).catch((error: unknown) => {
      const kept = `Nothing was changed, and the patch is kept in ${displayPath(path, cwd)}`;
      throw new Error(`The changes conflict with the project as it now is (${messageOf(error)}). ${kept}`);
    });
  await apply('--check');
  const count = async (...flags: string[]): Promise<string[][]> =>
    fields(await apply('--numstat', '-z', ...flags)).map((entry) => /^(\S+)\t(\S+)\t(.*)$/s.exec(entry) ?? []);
  const counts = await count();
  // Git names only where a file goes, so the gate would never hear of where it came from.
  const [sources, targets] = [await count('--reverse'), counts].map((all) => all.map((cells) => cells[3]).sort());
  if (sources?.join('\0') !== targets?.join('\0'))
    throw new Error(`${name} copies or renames files, so no agent made it.`);
  const paths = counts.map(([, , , file = '']) => posix.join(top, file));
  const patch = info.size > MAX_PREVIEW_BYTES ? '' : Buffer.from(await workspace.readFile(path)).toString();
  const sections = patch.split(/^diff --git .*\n/m).slice(1);
  const files = counts.map(([, added, removed], at): FileDiff => {
    const [head = '', ...hunks] = (sections[at] ?? '').split(/^(?=@@ )/m);
    return {
      path: displayPath(paths[at] ?? '', cwd),
      change: head.startsWith('new file') ? 'created' : head.startsWith('deleted file') ? 'deleted' : 'edited',
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      patch: hunks.join('').replace(/\n$/, ''),
    };
  });
  const view: View = { kind: 'diff', files };

  return {
    summary: `${name}, ${plural(paths.length, 'file')}`,
    effects: paths.map((written) => ({ kind: 'write', path: written })),
    preview: view,
    run: () =>
      inTurn(context, async () => {
        await apply();
        await forget(name, repository, workspace);
        return { content: `Applied to ${files.map((file) => file.path).join(', ')}.`, view };
      }),
  };
}
