// What the layers of settings ask of the sandbox together.

import { onWorkspace } from '../core/remote.ts';
import { absolutePath, isWithin, UsageError } from '../util/index.ts';
import { placeOf } from './file.ts';
import type { LoadedLayer } from './layer.ts';
import type { Places } from './places.ts';
import type { Settings } from './schema.ts';

type PathList = 'denyRead' | 'allowRead' | 'denyWrite' | 'allowWrite';

/** Absolute paths on the workspace. Any may hold wildcards. */
export interface SandboxPaths extends Record<PathList, string[]> {
  /** The paths that an administrator has set. */
  managed?: SandboxPaths;
}

export interface SandboxDemands {
  /** The mode that several files ask for together, where no setting names one. */
  mode?: 'always';
  /** The file whose `sandbox.enabled` a bypass would get round. */
  enabledBy?: string;
  /** The file that would have nothing start without a sandbox. */
  requiredBy?: string;
}

const enabling = (layers: readonly LoadedLayer[]): LoadedLayer | undefined =>
  layers.findLast(({ sandboxIntent }) => sandboxIntent?.isEnabled);

/** Rejects for a limit that our sandbox lacks, if the sandbox is asked for. Otherwise that is worth a warning. */
export async function sandboxDemands(
  layers: readonly LoadedLayer[],
  { sandbox = {} }: Settings,
  isBypassing: boolean,
  warn: (message: string) => void,
): Promise<SandboxDemands> {
  const enabledBy = sandbox.mode === 'off' ? undefined : enabling(layers)?.source;
  const isAskedFor = enabledBy !== undefined || sandbox.mode === 'always';
  for (const { sandboxIntent: intent, file, isManaged } of layers) {
    if (!intent || intent.isEnabled === false) continue;
    const [key] = [...intent.unsupported, ...(sandbox.allowedDomains?.length ? intent.unsupportedOnline : [])];
    if (!key) continue;
    const fault = `${await placeOf(file, ['sandbox', ...key.split('.')])} is a limit that the sandbox does not have`;
    if (isManaged) throw new UsageError(`${fault}. Ask your administrator.`);
    if (isAskedFor) throw new UsageError(`${fault}. Correct it, or remove it.`);
    warn(`${fault}, and is ignored.`);
  }
  const isStrict = layers.some(({ sandboxIntent }) => sandboxIntent?.isStrict);
  const isOpen = enabledBy !== undefined && sandbox.mode === undefined;
  return {
    mode: isOpen && (isStrict || isBypassing) ? 'always' : undefined,
    enabledBy: isOpen && !isStrict && !isBypassing ? enabledBy : undefined,
    requiredBy: enabledBy && layers.findLast(({ sandboxIntent }) => sandboxIntent?.isRequired)?.source,
  };
}

/** Unlike in a rule, one slash means the root of the file system. Any other path starts at its layer's `base`. */
export function sandboxPathsOf(layers: readonly LoadedLayer[], places: Places): SandboxPaths {
  const { home, root } = onWorkspace(places);
  const from = (base: string) => (path: string) =>
    absolutePath(path.trim().replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, '~'), base, home);
  const listed = (list: PathList, among: readonly LoadedLayer[]): string[] => [
    ...new Set(
      among.flatMap(({ values, base, sandboxIntent }) => {
        if (sandboxIntent?.isEnabled === false && !enabling(layers)) return [];
        const written = ((values as Settings).sandbox?.filesystem?.[list] ?? []).filter((path) => path.trim() !== '');
        // Whoever denies `.env` in a file of their own means the project's too.
        const inProject = list.startsWith('deny')
          ? written.filter((path) => /^(?:\.\/)?(?![./]*(?:\*\*)?$|\.\.|[/~$])/.test(path))
          : [];
        return [...written.map(from(base)), ...inProject.map(from(root))];
      }),
    ),
  ];

  const setBy = (among: readonly LoadedLayer[]): SandboxPaths => ({
    denyRead: listed('denyRead', among),
    allowRead: listed('allowRead', among),
    denyWrite: listed('denyWrite', among),
    allowWrite: listed('allowWrite', among),
  });
  const paths = setBy(layers);

  const permissions = layers.map(({ values }) => (values as Settings).permissions ?? {});
  if (enabling(layers) && permissions.some((each) => each.blockReadsOutsideWorkingDirectories)) {
    const folders = [root, ...permissions.flatMap((each) => each.additionalDirectories ?? []).map(from(root))];
    paths.allowRead.push(...folders.filter((folder) => !paths.denyRead.some((path) => isWithin(path, folder))));
    paths.denyRead.push(home);
  }
  const managed = layers.filter(({ isManaged }) => isManaged);
  return managed.length > 0 ? { ...paths, managed: setBy(managed) } : paths;
}
