import { type Part, recordTrust } from '../config/trust.ts';
import type { Runtime } from './runtime.ts';
import { configure } from './settings.ts';

/** A change made through harness keeps the trust that there was, and gives none that there wasn't. Says whether there is. */
export function keepingTrust(runtime: Runtime, edit: () => Promise<void>): Promise<boolean> {
  return runtime.editInTurn(async () => {
    const options = { ...runtime.options, trust: false };
    const before = await configure(options);
    await edit();
    const { places, admitted, waiting, lapsed } = await configure(options);
    const isFresh = ({ file, key }: Part): boolean =>
      !before.waiting.some((part) => part.file === file && part.key === key);
    const kept = before.trusted || before.admitted.length > 0 ? waiting.filter(isFresh) : [];
    if (kept.length > 0) recordTrust(places, [...admitted, ...kept], lapsed);
    return before.trusted || kept.length > 0;
  });
}
