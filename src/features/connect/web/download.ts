import { type HttpRequest, send } from '../../../plugin/net.ts';

export const MAX_REDIRECTS = 10;
const HEADERS = {
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, deflate, br',
};

export interface Download {
  /** Where it was found in the end. */
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
}

export interface DownloadOptions extends Pick<HttpRequest, 'env' | 'signal' | 'addresses' | 'headers'> {
  /** As it is sent, and again once it is expanded. */
  maxBytes: number;
}

/** Follows redirects for as long as they stay on the server. Gives the address that one leads away to. */
export async function download(start: URL, { maxBytes, ...request }: DownloadOptions): Promise<Download | URL> {
  let url = start;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops += 1) {
    const { status, headers, redirect, read, close } = await send(url, {
      ...request,
      headers: { ...HEADERS, ...request.headers },
    });
    if (!redirect) return { url, status, contentType: headers['content-type'] ?? '', bytes: await read(maxBytes) };
    close();
    if (!isSameServer(url, redirect)) return redirect;
    url = withoutLogin(redirect);
  }
  throw new Error('too many redirects');
}

export function withoutLogin(url: URL): URL {
  return Object.assign(new URL(url), { username: '', password: '' });
}

/** Another port is another server, but for the step up from HTTP to HTTPS. */
function isSameServer(from: URL, to: URL): boolean {
  const isUpgrade = to.protocol === 'https:' && from.port === '';
  return from.host === to.host && (from.protocol === to.protocol || isUpgrade);
}
