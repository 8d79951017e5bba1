import { type Part, recordTrust } from '../config/trust.ts';
import { qualified } from '../core/remote.ts';
import type { Ui } from '../core/ui.ts';
import { isObject, spellHidden } from '../util/index.ts';
import type { Configuration } from './settings.ts';

/** Shows what the settings that wait for trust would do, and records a yes. */
export async function askForTrust(
  { places, admitted, waiting }: Configuration,
  ui: Pick<Ui, 'select' | 'show'>,
): Promise<void> {
  const lines = waiting.flatMap((part, at) => [
    ...(part.file === waiting[at - 1]?.file ? [] : [spelledOut(part.file)]),
    `  ${spelledOut(`${part.key}  ${inWords(part)}`)}`,
  ]);
  const subject = admitted.length > 0 ? 'These new or changed settings' : 'These settings';
  ui.show([`${subject} could run code, widen permissions or redirect requests:`, ...lines].join('\n'));
  const answer = await ui.select(`Trust ${qualified(places, places.root)}?`, [
    { value: 'no', label: 'Not now', detail: 'Go on without those settings' },
    { value: 'yes', label: 'Trust it', detail: 'Until those settings change' },
  ]);
  if (answer === 'yes') recordTrust(places, [...admitted, ...waiting]);
}

function inWords({ key, value }: Part): string {
  if (/key$|token$/i.test(key)) return '(hidden)';
  const [item] = Array.isArray(value) ? value : [];
  // Features end their entries with a hash of what they leave out.
  if (typeof item === 'string')
    return key.includes('.') ? item : item.replace(/ (?:#[\da-f]{16,}|\([\da-f]{16,}\))$/, '');
  return (key === 'hooks' && hookInWords(value)) || JSON.stringify(value);
}

/** For a hook of the usual shape. Whatever else it has is shown too. */
function hookInWords(value: unknown): string | undefined {
  const [event, groups] = (isObject(value) && Object.entries(value)[0]) || [];
  const [group] = Array.isArray(groups) ? groups : [];
  if (!isObject(group) || !Array.isArray(group.hooks) || !group.hooks.every(isObject)) return undefined;
  const actions = group.hooks.map(({ type, command, ...rest }) => {
    if (type !== 'command' || typeof command !== 'string') return JSON.stringify({ type, command, ...rest });
    return Object.keys(rest).length > 0 ? `${command}  ${JSON.stringify(rest)}` : command;
  });
  return `${event}${group.matcher ? ` ${JSON.stringify(group.matcher)}` : ''}: ${actions.join('  and  ')}`;
}

/** With escapes for line breaks, and for the characters that a screen would hide or obey. */
function spelledOut(text: string): string {
  const toEscape = (character: string): string =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return spellHidden(text.replaceAll('\n', '\\n'), toEscape);
}
