import { openInBrowser } from '../host/browser.ts';
import { LocalHost } from '../host/local.ts';
import type { Environment } from '../host/supervisor.ts';

/** Opens it in this machine's browser, where there is one. It never fails. */
export async function openAddress(address: string, env: Environment = process.env): Promise<void> {
  const host = new LocalHost(env);
  await openInBrowser(address, env, host).finally(() => host.close());
}
