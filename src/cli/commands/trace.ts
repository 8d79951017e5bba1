// The trace of a stored session. It only reads the log, so the session may be open in another process.

import type { Places } from '../../config/places.ts';
import { qualified } from '../../core/remote.ts';
import { writeTrace } from '../../features/commands/trace/write.ts';
import { openInBrowser } from '../../host/browser.ts';
import { LocalHost } from '../../host/local.ts';
import type { ClientOptions } from '../../runtime/options.ts';
import { openSecretFilter } from '../../runtime/secrets.ts';
import { configure } from '../../runtime/settings.ts';
import { placesFor } from '../../service/stored-sessions.ts';
import { findNamedSession } from '../../session/find.ts';
import { listSessions, type StoredSession } from '../../session/folders.ts';
import { readLog } from '../../session/log-file.ts';
import { messageOf, UsageError } from '../../util/index.ts';

/** Gives the path of the page. `words` are an id, its start or a title; with none, it is the latest session. */
export async function runTrace(words: string[], options: ClientOptions, mayOpen: boolean): Promise<string> {
  const places = placesFor(options);
  const cwd = qualified(places, places.cwd);
  if (words.length === 0 && listSessions(places).length === 0) throw new UsageError(`There are no sessions in ${cwd}.`);
  const { id, path } = sessionNamed(words, places);
  const { env = process.env } = options;
  const host = new LocalHost(env);
  try {
    // A trace is wanted most when something is broken, which may be the settings.
    const layers = await configure(options).then(
      ({ setup }) => setup.layers,
      () => [],
    );
    const secrets = openSecretFilter(
      { ...places, folders: [places.cwd], env, layers },
      places.remote?.workspace ?? host,
      false,
    );
    const page = await writeTrace({ ...readLog(path), id, cwd }, secrets, places.state, host);
    if (mayOpen) await openInBrowser(page, env, host);
    return page;
  } finally {
    await host.close();
  }
}

function sessionNamed(words: string[], places: Places): StoredSession {
  try {
    return findNamedSession(places, words.join(' ') || true);
  } catch (error) {
    throw words.length > 1 ? new UsageError(`${messageOf(error)} To send that as a prompt, quote it.`) : error;
  }
}
