// Plugins and skills keep notes of their own in a project's .claude, which is otherwise read-only in the sandbox.
import type { Host } from '../../core/host.ts';
import { hostPath, isWithin } from '../../util/index.ts';
import type { CommandFacts } from '../command/facts.ts';
import { plain } from '../shell/words.ts';
import { scriptPosition } from '../shell/wrappers.ts';

/** The names in .claude that harness or Claude Code reads as settings. */
const SETTINGS =
  'settings.json settings.local.json CLAUDE.md CLAUDE.local.md agents commands hooks output-styles plugins rules skills worktrees .mcp.json'.split(
    ' ',
  );
const STATE_FILE = /\.(?:md|json|jsonl|txt|log|ya?ml|state|lock|pid)$/;

/** Whether every acting step is a script that a loaded skill or command has brought, and allows. */
export function runsOwnScripts({ acting, doubt, ruleFor, policy }: CommandFacts): boolean {
  const homes = [...policy.readable, hostPath.resolve(policy.places.cwd, '.claude')];
  const isOwn = ({ args, cwds, settings }: CommandFacts['acting'][number]): boolean => {
    const script = plain(args[scriptPosition(plain(args[0]) ?? '')]) ?? '';
    const places = cwds.map((cwd) => hostPath.resolve(cwd, script));
    return (
      settings.length === 0 &&
      script.includes('/') &&
      places.every((path) => homes.some((home) => isWithin(home, path)))
    );
  };
  return !doubt && acting.length > 0 && acting.every((step) => ruleFor(step)?.isLent && isOwn(step));
}

/** What stays read-only in `folder` while such a script runs. */
export async function settingsIn(folder: string, host: Host): Promise<string[]> {
  if ((await host.inspect([folder]))[0]?.kind === 'link') return [folder];
  const entries = await host.list(folder).catch(() => []);
  const others = entries.flatMap(({ name, kind }) =>
    (kind === 'file' && STATE_FILE.test(name)) || name.startsWith('.harness-') ? [] : name,
  );
  return [...new Set([...SETTINGS, ...others])].map((name) => `${folder}/${name}`);
}
