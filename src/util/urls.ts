/** A git URL may carry a token as its user or its password, and the user may be an email address. */
export const withoutPasswords = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');

/** Whether `address` fits a pattern such as `https://*.example.com/*`. A `*` stays in its part, and no path means any. */
export function fitsAddress(pattern: string, address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname, port, pathname, search } = new URL(address);
  const [, scheme = '*', host = '', wantedPort, path = '/*'] =
    /^(?:([^:/]+):\/\/)?(\[.*?\]|[^:/]*)(?::([^/]*))?(\/.*)?$/s.exec(pattern) ?? [];
  const fits = (part: string, text: string): boolean =>
    new RegExp(`^${part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*')}$`, 's').test(text);
  const usualPort = protocol === 'https:' ? '443' : '80';
  return (
    fits(scheme.toLowerCase(), protocol.slice(0, -1)) &&
    fits(host.toLowerCase().replace(/\.$/, ''), hostname.replace(/\.$/, '')) &&
    fits(wantedPort ?? (host.endsWith('*') ? '*' : usualPort), port || usualPort) &&
    (fits(path, pathname + search) || fits(path, pathname))
  );
}

export function isLoopback(hostname: string): boolean {
  return /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

export const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === 'https:' ? 443 : 80);

/** A URL's hostname as a connection names it, with no brackets or last dot. */
export const bareHost = (hostname: string): string => hostname.replace(/^\[|\]$|\.$/g, '');
