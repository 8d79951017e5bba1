import type { Context } from '../../../plugin/index.ts';

const KIND = 'batch mode';
const ON =
  'Batch mode is on. Whenever work splits into like, independent items, such as files, issues or documents, give it to the Batch tool and do not go through them yourself.';

/** The pin is the mode's only state. */
export const isModeOn = (context: Context): boolean => context.log.pinned(KIND) !== undefined;

export function showMode(context: Context): void {
  if (isModeOn(context)) context.ui.badge('batch', 'batch');
}

export function setMode(isOn: boolean, context: Context): void {
  if (!isOn && isModeOn(context)) context.note(KIND, 'Batch mode is off.');
  context.pin(KIND, isOn ? ON : undefined);
  context.ui.badge('batch', isOn ? 'batch' : undefined);
  context.ui.show(`Batch mode is ${isOn ? 'on' : 'off'}.`);
}
