import { saveUserSettings } from '../config/template.ts';
import type { Ui } from '../core/ui.ts';
import { LocalHost } from '../host/local.ts';
import { signInToChatGpt } from '../models/chatgpt/sign-in.ts';
import { childEnvironment } from '../runtime/environment.ts';
import type { ClientOptions } from '../runtime/options.ts';
import { configure } from '../runtime/settings.ts';
import { messageOf } from '../util/index.ts';

/** Signs in before there is a session, and saves the provider. Resolves to `false` when that did not happen. */
export async function setUpChatGpt(options: ClientOptions, asker: Asker): Promise<boolean> {
  const configuration = await configure(options);
  const { places, env } = configuration;
  const host = new LocalHost(childEnvironment(configuration, {}));
  const [givenUp, waited] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([givenUp.signal, options.signal ?? givenUp.signal]);
  const progress = (text: string | undefined): void => {
    if (text === undefined) waited.abort();
    else void asker.wait(text, waited.signal).then(() => givenUp.abort());
  };
  try {
    if (!(await signInToChatGpt({ ui: { ...asker, interactive: true, progress }, places, env, host, signal })))
      return false;
    const chosen = { provider: 'chatgpt', ...(options.model && { model: options.model }) };
    asker.show(`Saved in ${await saveUserSettings(places, chosen)}.`);
    return true;
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) asker.warn(messageOf(error));
    return false;
  } finally {
    await host.close();
  }
}

export interface Asker extends Pick<Ui, 'select' | 'input' | 'show' | 'warn'> {
  /** Shows `title` until `over` aborts or the user gives up, and then resolves. */
  wait(title: string, over: AbortSignal): Promise<void>;
}
