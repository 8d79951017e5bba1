import { recordTrust } from '../config/trust.ts';
import { spellHidden } from '../core/escapes.ts';
import type { Ui } from '../core/ui.ts';
import type { Configuration } from './settings.ts';

/** Shows what the project's settings would do, and records a yes. */
export async function askForTrust({ places, guarded }: Configuration, ui: Pick<Ui, 'select' | 'show'>): Promise<void> {
  const rows = Object.entries(guarded).flatMap(([file, values]) =>
    Object.entries(values).map(([key, value]) => [
      key,
      /key$|token$/i.test(key) ? '(hidden)' : spelledOut(value),
      file,
    ]),
  );
  ui.show({ kind: 'table', title: 'These settings could run code, widen permissions or redirect requests:', rows });
  const answer = await ui.select(`Trust ${places.root}?`, [
    { value: 'no', label: 'Not now', detail: 'Go on without those settings' },
    { value: 'yes', label: 'Trust it', detail: 'Until those settings change' },
  ]);
  if (answer === 'yes') recordTrust(places, guarded);
}

/** As JSON, with escapes too for the characters that a screen would hide or obey. */
function spelledOut(value: unknown): string {
  return spellHidden(JSON.stringify(value), (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
