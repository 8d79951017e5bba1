import { describeGuarded, forgetTrust, recordTrust } from '../config/trust.ts';
import type { ClientOptions } from './options.ts';
import { configure } from './settings.ts';

/** Trusts the project's settings as they now stand. Gives a line that says what that covers. */
export async function trustFolder(options: ClientOptions): Promise<string> {
  const { places, guarded } = await configure(options);
  if (Object.keys(guarded).length === 0) return `Nothing in ${places.root} needs trust.`;
  recordTrust(places, guarded);
  return `Trusted, until they change: ${describeGuarded(guarded)}.`;
}

export async function distrustFolder(options: ClientOptions): Promise<string> {
  const { places } = await configure(options);
  forgetTrust(places);
  return `${places.root} is not trusted.`;
}
