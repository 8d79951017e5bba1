import type { Host, Ui } from '../../../plugin/index.ts';
import { openInBrowser } from '../../../plugin/net.ts';
import {
  type BrowserFlow,
  CODE_LIFETIME_MINUTES,
  type Flow,
  installationId,
  type Login,
  LoginStore,
  type Service,
  serviceOf,
  startBrowserFlow,
  startDeviceFlow,
} from '../../../plugin/providers.ts';
import type { Places } from '../../../plugin/settings.ts';
import type { Environment } from '../../../plugin/shell.ts';
import { unlessAborted, within } from '../../../util/index.ts';

/** How long the browser is waited for when nobody is there to give up. */
const UNATTENDED_MINUTES = 15;

/** All that signing in needs, which is less than a session. */
export interface Surroundings {
  ui: Pick<Ui, 'interactive' | 'show' | 'warn' | 'input' | 'progress'>;
  places: Places;
  env: Environment;
  host: Host;
  signal: AbortSignal;
}

export async function askForFlow(ui: Pick<Ui, 'select'>): Promise<Flow | undefined> {
  const flow = await ui.select('How do you want to sign in?', [
    { value: 'browser', label: 'In a browser', detail: "OpenAI's route for open-source tools" },
    { value: 'device', label: 'With a code, on any device', detail: "Through Codex's log-in" },
  ]);
  return flow === 'browser' || flow === 'device' ? flow : undefined;
}

/** Resolves to `false` when the user gives up. */
export async function signIn(flow: Flow, around: Surroundings): Promise<boolean> {
  const service = serviceOf(around.env);
  const login = await (flow === 'browser' ? byBrowser : byCode)(service, around);
  if (!login) return false;
  const store = new LoginStore(around.places, service);
  await store.save(login);
  around.ui.show(`Signed in to ChatGPT. The tokens are in ${store.path}, which only you can read.`);
  return true;
}

async function byCode(service: Service, { ui, signal }: Surroundings): Promise<Login> {
  const { page, userCode, finish } = await startDeviceFlow(service, signal);
  ui.show(
    `Open ${page} on any device, and enter this code within ${CODE_LIFETIME_MINUTES} minutes:\n\n  ${userCode}\n`,
  );
  ui.progress('Waiting for the code to be entered…');
  return finish().finally(() => ui.progress(undefined));
}

async function byBrowser(service: Service, around: Surroundings): Promise<Login | undefined> {
  const { ui, places, env, host, signal } = around;
  const flow = await startBrowserFlow(service, installationId(places));
  const { fault, arrival } = flow.callback;
  const over = new AbortController();
  try {
    if (fault) ui.warn(`${fault}, perhaps by another log-in, so the browser can't report back by itself.`);
    ui.show(
      `Sign in at this address, with all of its lines:\n\n${flow.page}\n\nIf the browser ends on a page that does not load, as it does over SSH, paste that page's address here.`,
    );
    await openInBrowser(flow.page, env, host);
    const query = await unlessAborted(Promise.race([arrival, pastedQuery(flow, ui, over.signal)]), signal);
    over.abort();
    if (query || ui.interactive) return query && (await flow.finish(query, signal));
    if (fault) throw new Error('No address was pasted. Free the port, or run "harness login chatgpt --device".');
    const late = await within(UNATTENDED_MINUTES * 60_000, unlessAborted(arrival, signal));
    if (!late) throw new Error(`The browser did not come back in ${UNATTENDED_MINUTES} minutes. Sign in again.`);
    return await flow.finish(late, signal);
  } finally {
    over.abort();
    flow.callback.close();
  }
}

async function pastedQuery(
  flow: BrowserFlow,
  ui: Surroundings['ui'],
  until: AbortSignal,
): Promise<URLSearchParams | undefined> {
  for (;;) {
    const pasted = await ui.input('Waiting for the browser. Or paste the address that it ends on', {
      secret: true,
      until,
    });
    if (pasted === undefined) return undefined;
    const query = flow.queryOf(pasted);
    if (query) return query;
    if (pasted.trim())
      ui.warn(`That is not the end of this log-in. Paste the whole address, from ${flow.callback.address} on.`);
  }
}
