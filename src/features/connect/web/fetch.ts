import { isImage, isPdf, maxResultBytes, partOf, readImage } from '../../../plugin/files.ts';
import { type Action, type Context, type ToolOutput, toContent } from '../../../plugin/index.ts';
import { parseAddress, type Route, Routes } from '../../../plugin/net.ts';
import { abortAfter, codeOf, headOf, messageOf } from '../../../util/index.ts';
import { type Download, download, MAX_REDIRECTS, withoutLogin } from './download.ts';
import { type Page, Pages } from './pages.ts';
import { pdfText, readableText } from './read.ts';
import { destinationAt } from './save.ts';

const MB = 1024 * 1024;
const READING = { maxBytes: 10 * MB, limitMs: 30_000, headers: {} };
/** A file that is saved should be the one that was named, and not a form of it for models. */
const SAVING = { maxBytes: 100 * MB, limitMs: 300_000, headers: { accept: '*/*' } };
const MAX_PART_BYTES = 32 * 1024;
const MAX_ERROR_CHARS = 1000;

type FetchInput = { url: string; prompt?: string; offset?: number; save_to?: string };

const memory = () => ({
  pages: new Pages(),
  routes: new Routes(),
  /** For each address that a call is handing on, how many calls have led to it. */
  handedOn: new Map<string, number>(),
});

export async function prepareFetch(input: FetchInput, context: Context): Promise<Action> {
  const { pages, routes, handedOn } = context.once(memory);
  const { offset = 0, save_to: path } = input;
  const url = withoutFragment(parseAddress(input.url));
  const destination = path === undefined ? undefined : await destinationAt(path, context);
  const show = ({ url, text }: Page): ToolOutput => ({
    content: `${url}\n\n${partOf(context.secrets.mask(text), offset, maxResultBytes(context, MAX_PART_BYTES)) || '(It has no text. It may need scripts to show any.)'}`,
    paged: true,
  });

  const kept = offset > 0 && !destination ? pages.get(url) : undefined;
  if (kept) return { summary: `${url.href} from ${offset}`, effects: [{ kind: 'session' }], run: () => show(kept) };

  /** What this call was not approved for becomes a call of its own, which hooks, rules and the user see afresh. */
  async function handOn(next: URL): Promise<ToolOutput> {
    const hops = (context.isAside ? (handedOn.get(url.href) ?? 0) : 0) + 1;
    if (hops > MAX_REDIRECTS) throw new Error(`Could not fetch ${url.href}: too many redirects.`);
    handedOn.set(next.href, hops);
    const { message } = await context
      .callTool('WebFetch', { ...input, url: next.href })
      .finally(() => handedOn.delete(next.href));
    const page = message.isError ? undefined : pages.get(next);
    if (page) pages.keep(url, page);
    const lead = next.href === url.href || context.isAside ? [] : toContent(`${url.href} redirects to another host.\n`);
    return { content: [...lead, ...message.content], isError: message.isError, paged: true };
  }

  const route = routes.to(url);
  return {
    summary: destination ? `${url.href} to ${destination.label}` : url.href,
    effects: [...route.effects, ...(destination ? [destination.effect] : [])],
    async run({ signal }) {
      const found = await get(url, route, destination ? SAVING : READING, context, signal);
      if (found instanceof URL) return handOn(withoutFragment(parseAddress(withoutLogin(found).href)));
      if (found.status >= 300) throw await refusalOf(found);
      if (destination) return destination.save(found);
      if (isImage(found.bytes)) return readImage(found.url.href, found.bytes, context);
      const page = {
        url: found.url.href,
        text: await (isPdf(found.bytes) ? pdfText(found, context, signal) : readableText(found)),
      };
      for (const address of [url, found.url]) pages.keep(address, page);
      return show(page);
    },
  };
}

const withoutFragment = (url: URL): URL => Object.assign(url, { hash: '' });

/** Gives an address in place of a download when that address needs an approval of its own. */
async function get(
  url: URL,
  route: Route,
  { limitMs, ...options }: typeof READING,
  { setup: { env } }: Context,
  interrupt: AbortSignal,
): Promise<Download | URL> {
  const deadline = abortAfter(limitMs);
  const signal = AbortSignal.any([interrupt, deadline]);
  try {
    const way = await route.resolve(env, signal);
    return way === 'private' ? url : await download(url, { ...options, ...way, env, signal });
  } catch (error) {
    const reason = deadline.aborted ? `it took over ${limitMs / 1000} seconds` : (codeOf(error) ?? messageOf(error));
    throw new Error(`Could not fetch ${url.href}: ${reason}.`);
  }
}

async function refusalOf(download: Download): Promise<Error> {
  const text = await readableText(download).catch(() => '');
  return new Error(
    `${download.url.href} answered with status ${download.status}.\n\n${headOf(text, MAX_ERROR_CHARS)}`.trim(),
  );
}
