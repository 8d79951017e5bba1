import { capture } from '../core/capture.ts';
import type { Host } from '../core/host.ts';
import { isWithin } from '../core/paths.ts';
import type { Rules } from './rules.ts';
import type { Policy } from './verdict.ts';

/** A search of the project is good for this long. */
const FRESH_MS = 5000;
const TIMEOUT_MS = 20_000;

type DeniedFiles = Awaited<ReturnType<Policy['deniedFiles']>>;

/** Lists what `Read` rules deny or ask about. A pattern with wildcards is looked for in the project's folders only. */
export function listDeniedFiles(rules: Rules, folders: readonly string[], host: Host): Policy['deniedFiles'] {
  let latest: { key: string; at: number; files: Promise<DeniedFiles> } | undefined;

  const filesIn = async (folder: string, flags: string[]): Promise<string[]> => {
    const argv = [
      await host.ripgrep(),
      '--no-config',
      '--files',
      '--hidden',
      '--null',
      '--no-messages',
      '--glob=!{.git,node_modules}',
      ...flags,
      folder,
    ];
    return (await capture(host, { argv, cwd: '/', timeoutMs: TIMEOUT_MS }, [0, 1, 2]))?.split('\0') ?? [];
  };

  return () => {
    const reading = [...rules.deny, ...rules.ask].filter(({ tool, paths }) => tool === 'read' && paths);
    const patterns = reading.flatMap(({ paths }) => paths ?? []);
    const search = async (): Promise<DeniedFiles> => {
      const relevant = folders.filter((folder) =>
        patterns.some(({ fixed, roots }) =>
          (fixed ? [fixed] : roots).some((root) => isWithin(root, folder) || isWithin(folder, root)),
        ),
      );
      const matching = async (flags: string[]): Promise<string[]> =>
        (await Promise.all(relevant.map((folder) => filesIn(folder, flags))))
          .flat()
          .filter((path) => patterns.some(({ matches }) => matches(path)));
      const fixed = patterns.flatMap(({ fixed }) => fixed ?? []);
      const [all, unignored] = await Promise.all([
        patterns.every(({ fixed }) => fixed) ? [] : matching(['--no-ignore']),
        matching([]),
      ]);
      const existing = await Promise.all(
        fixed.map(async (path) => ((await host.stat(path).catch(() => undefined)) ? host.realPath(path) : [])),
      );
      return {
        paths: [...existing.flat(), ...all.filter((path) => !fixed.some((folder) => isWithin(folder, path)))],
        mayBeTracked: unignored.length > 0,
      };
    };
    const key = reading.map(({ text }) => text).join();
    if (latest?.key !== key || Date.now() - latest.at > FRESH_MS) latest = { key, at: Date.now(), files: search() };
    return latest.files;
  };
}
