// What in a project's skills waits for trust. Each string holds the whole of what would take effect.

import type { Setup } from '../../../plugin/index.ts';
import { hasBeenTrusted, hooksInWords, mentionsGuard } from '../../../plugin/settings.ts';
import { hashOf, hostPath } from '../../../util/index.ts';
import type { Found } from './find.ts';
import { INLINE_COMMAND, type Skill } from './skill.ts';

export function trustItems(found: Found): string[] {
  return [linkOf(found), 'fault' in found ? undefined : powersOf(found)].filter((item) => item !== undefined);
}

/** What is left of it in force. Where the project has been trusted, it does not run without guards that it may have had. */
export function asTrusted(found: Found, isTrusted: (item: string) => boolean, setup: Setup): Found {
  const { place, trail, path, realPath, folder, outside } = found;
  const link = linkOf(found);
  if (link && !isTrusted(link))
    return { place, trail, path, realPath, folder, fault: `it leads out of the project, to ${outside}, ${UNTRUSTED}` };
  if ('fault' in found) return found;
  const powers = powersOf(found);
  if (!powers || isTrusted(powers)) return found;
  if (mentionsGuard(JSON.stringify(found.hooks) ?? '') && hasBeenTrusted(setup))
    return { place, trail, path, realPath, folder, fault: `it has a guard, ${UNTRUSTED}` };
  const held = [found.allow.length > 0 && 'allowed-tools', found.hooks && 'hooks'].filter(Boolean).join(' and ');
  return { ...found, allow: [], hooks: undefined, flaws: [...found.flaws, `it has ${held}, ${UNTRUSTED}`] };
}

export const UNTRUSTED = 'which needs trust';

const linkOf = ({ outside }: Found): string | undefined => outside && `a link to ${outside}`;

/** Inline commands go through the gate, so they count only where the skill's own rules could let them pass. */
function powersOf({ place, path, allow, hooks, body }: Skill): string | undefined {
  if (place.scope !== 'project' || (allow.length === 0 && !hooks)) return undefined;
  const commands = Array.from(body.matchAll(INLINE_COMMAND), ([, fenced, spanned]) => fenced ?? spanned);
  const powers = [
    allow.length > 0 && `allows ${allow.join(', ')}`,
    commands.length > 0 && `runs ${commands.join(', ')}`,
    hooks && hooksInWords(hooks),
  ];
  const digest = hashOf(JSON.stringify([allow, commands, hooks])).slice(0, 16);
  // A package's skill must not pass for a trusted one of the same name, since its scripts are others.
  const name = place.package ? path : hostPath.relative(place.path, path);
  return `${name} ${powers.filter(Boolean).join('; ')} (${digest})`;
}
