import { describeParts, type Part, recordTrust } from '../config/trust.ts';
import type { Agent } from './agent.ts';
import type { Runtime } from './runtime.ts';
import { configure } from './settings.ts';
import { askForTrust } from './trust-question.ts';

/** A change made through harness keeps the trust that there was, and gives none that there wasn't. Says whether there is. */
export function keepingTrust(runtime: Runtime, edit: () => Promise<void>): Promise<boolean> {
  // One at a time, or the second would take the first's change for someone else's.
  const turn = runtime.settingsEdits.then(async () => {
    const options = { ...runtime.options, trust: false };
    const before = await configure(options);
    await edit();
    const { places, admitted, waiting } = await configure(options);
    const isFresh = ({ file, key }: Part): boolean =>
      !before.waiting.some((part) => part.file === file && part.key === key);
    const kept = before.trusted || before.admitted.length > 0 ? waiting.filter(isFresh) : [];
    if (kept.length > 0) recordTrust(places, [...admitted, ...kept]);
    return before.trusted || kept.length > 0;
  });
  runtime.settingsEdits = turn.catch(() => {});
  return turn;
}

/** Reads the settings files and trust again, and has the extensions do likewise. Rules and the model stay as they are. */
export async function reload({ runtime, context, hooks }: Agent, edit?: () => Promise<void>): Promise<void> {
  if (edit) await keepingTrust(runtime, edit);
  let configuration = await configure(runtime.options);
  if (!configuration.trusted && context.ui.interactive) {
    await askForTrust(configuration, context.ui);
    configuration = await configure(runtime.options);
  }
  if (!configuration.trusted) context.ui.warn(`Off until trusted: ${describeParts(configuration.waiting)}.`);
  const { layers, awaitingTrust, isTrusted, handover } = configuration.setup;
  Object.assign(runtime.setup, { layers, awaitingTrust, isTrusted, handover });
  await hooks.wake();
  await hooks.run('reload', undefined);
}
