import { describeParts, forgetTrust, recordTrust } from '../../config/trust.ts';
import { qualified } from '../../core/remote.ts';
import { foundExtensions } from '../../runtime/discover.ts';
import type { ClientOptions } from '../../runtime/options.ts';
import { configure } from '../../runtime/settings.ts';

/** Trusts the project's settings as they now stand. Gives a line that says what that covers. */
export async function trustFolder(options: ClientOptions): Promise<string> {
  const { places, admitted, waiting } = await configure({ ...options, mounted: await foundExtensions(options) });
  const parts = [...admitted, ...waiting];
  if (parts.length === 0) return `Nothing in ${qualified(places, places.root)} needs trust.`;
  recordTrust(places, parts);
  return `Trusted, until they change: ${describeParts(parts)}.`;
}

export async function distrustFolder(options: ClientOptions): Promise<string> {
  const { places } = await configure(options);
  forgetTrust(places);
  return `${qualified(places, places.root)} is not trusted.`;
}
