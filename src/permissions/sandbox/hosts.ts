// The entries of sandbox.allowedDomains and sandbox.deniedDomains.
import type { Destination } from '../../core/confinement.ts';
import { bareHost } from '../../util/index.ts';

const ENTRY = /^(\*|(?:\*\.)?[^\s/:@*?#[\]]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;
const OWN_MACHINE = ['localhost', '127.0.0.1', '::1'];

/** As a connection names it: in lower case, in ASCII, and with no brackets or last dot. */
const normalised = (host: string): string =>
  bareHost(URL.canParse(`http://${host}`) ? new URL(`http://${host}`).hostname : host);

/** Throws for an entry that would never match, since one that denies would then stop nothing. */
export function assertHosts(entries: readonly string[], setting: string): void {
  const faulty = entries.find((entry) => entry !== '::1' && !ENTRY.test(entry.trim()));
  if (faulty !== undefined)
    throw new Error(`"${faulty}" in ${setting} is not a host. Write example.com, *.example.com or example.com:8080`);
}

/** A wildcard stands for names. To allow an address or the user's own machine, an entry must spell it out. */
export function isListed({ host, port }: Destination, entries: readonly string[], toDeny = false): boolean {
  const isName = host !== 'localhost' && !/^[\d.]+$|:/.test(host);
  return entries.some((entry) => {
    const [, written = entry, onlyPort = port] = ENTRY.exec(entry.trim()) ?? [];
    if (Number(onlyPort) !== port) return false;
    if (written === '*') return isName || toDeny;
    if (written.startsWith('*.')) return isName && host.endsWith(`.${normalised(written.slice(2))}`);
    return host === 'localhost' ? OWN_MACHINE.includes(normalised(written)) : host === normalised(written);
  });
}
