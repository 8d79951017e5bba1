import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type * as Playwright from 'playwright-core';
import type { Context, RunOptions } from '../../../plugin/index.ts';
import { importInstalled, type PackageSet } from '../../../plugin/shell.ts';
import { messageOf, oneLine, tailOf, unlessAborted } from '../../../util/index.ts';
import { Chrome } from './chrome.ts';
import { ConfinedNetwork } from './network/confined.ts';
import { type BrowserNetwork, NO_WAY_OUT } from './network/network.ts';
import { UnconfinedNetwork } from './network/unconfined.ts';

const PLAYWRIGHT: PackageSet = { name: 'playwright-core', versions: { 'playwright-core': '1.64.1' }, size: '14 MB' };
const START_LIMIT_MS = 60_000;
export const WINDOW = { width: 1280, height: 720 };

export interface Launched {
  chrome: Chrome;
  pages: Playwright.BrowserContext;
  network: BrowserNetwork;
  /** Ends Chrome and removes its profile. */
  close(): Promise<void>;
}

/** Only for a call that the gate has let start it. */
export async function launch(program: string, context: Context, options: RunOptions): Promise<Launched> {
  const { workspace, scratch, setup, ui } = context;
  const { signal, restrictions } = options;
  const { chromium } = await importInstalled<typeof Playwright>(PLAYWRIGHT, { ...setup, ui, signal });

  const confinement = restrictions?.confinement;
  const access = confinement?.network;
  const network = access ? new ConfinedNetwork(access) : await UnconfinedNetwork.start(context);
  const folder = posix.join(scratch, `browser-${randomUUID().slice(0, 8)}`);
  let chrome = new Chrome();
  const close = async (): Promise<void> => {
    network.close();
    await chrome.stop();
    await workspace.removeFolder(folder, true).catch(() => {});
  };

  try {
    // Chrome's own sandbox can't always be set up inside ours. Only there may it go without.
    for (const flags of confinement ? [[], ['--no-sandbox']] : [[]]) {
      chrome = new Chrome();
      await chrome.start(workspace, { ...restrictions, program, folder, flags });
      if (confinement && !access?.joined)
        throw new Error(
          'Here the sandbox gives each process a localhost of its own, so a browser in it would reach nothing. It works with --sandbox off.',
        );
      const connecting = chromium
        .connectOverCDP(chrome, { timeout: START_LIMIT_MS, artifactsDir: folder })
        .then((browser) => openContext(browser, network))
        .catch((error: unknown) => {
          chrome.log ||= messageOf(error);
          return undefined;
        });
      const pages = await unlessAborted(connecting, signal);
      if (pages) return { chrome, pages, network, close };
      await chrome.stop();
    }
    const hint = confinement ? ' It ran in the sandbox, where a snap or a flatpak cannot.' : '';
    const said = oneLine(tailOf(chrome.log, 600), 600);
    throw new Error(`${program} did not start (${said}).${hint} The setting chromePath can name another.`);
  } catch (error) {
    await close();
    throw error;
  }
}

async function openContext(browser: Playwright.Browser, { proxy }: BrowserNetwork): Promise<Playwright.BrowserContext> {
  const pages = await browser.newContext({ proxy, viewport: WINDOW, acceptDownloads: false });
  if (!proxy.password) return pages;
  // Playwright would give the proxy's password to any site that asks for one. Chrome remembers it after one request.
  const page = await pages.newPage();
  await page.goto(NO_WAY_OUT).catch(() => {});
  await pages.setHTTPCredentials(null);
  await page.close();
  return pages;
}
