import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Host, type LoggedEvent, type SecretFilter, scrubbedEvents } from '../../../plugin/index.ts';
import { oneLine } from '../../../util/index.ts';
import { layOut } from './axis.ts';
import type { Trace } from './data.ts';
import body from './page/body.html' with { type: 'text' };
import overviewStyle from './page/overview.css' with { type: 'text' };
import script from './page/script.js' with { type: 'text' };
import themeStyle from './page/theme.css' with { type: 'text' };
import turnsStyle from './page/turns.css' with { type: 'text' };
import { shortenTexts } from './shorten.ts';
import { stepsOf } from './steps.ts';
import { totalsOf, turnsOf } from './turns.ts';
import { counted } from './wording.ts';

export interface TracedSession {
  id: string;
  cwd: string;
  events: readonly LoggedEvent[];
  damagedLines?: readonly number[];
}

/** Writes the page where only the user can read it, and gives its path. */
export async function writeTrace(
  session: TracedSession,
  secrets: SecretFilter,
  stateFolder: string,
  host: Host,
): Promise<string> {
  const path = join(stateFolder, 'traces', `${session.id}.html`);
  await secrets.readFiles();
  const trace = traceOf({ ...session, events: scrubbedEvents(session.events, secrets) });
  await host.writeQuickly(path, Buffer.from(pageOf(trace)));
  return path;
}

function traceOf({ id, cwd, events, damagedLines = [] }: TracedSession): Trace {
  const logged = stepsOf(events);
  const steps = logged.map(({ step }) => step);
  const turns = turnsOf(logged);
  const named = events.findLast((event) => event.type === 'record' && event.name === 'title');
  const title = named?.type === 'record' ? String(named.data) : turns.find(({ number }) => number)?.title;
  shortenTexts(steps);
  return {
    title: oneLine(title || 'Session', 120),
    about: [cwd, id, counted(events.length, 'event')],
    warning: damagedLines.length ? `${counted(damagedLines.length, 'line')} of the log could not be read.` : undefined,
    totals: totalsOf(logged, turns),
    axis: layOut(steps),
    turns,
  };
}

/** All of the session is in one block of JSON, which has no `<` with which to end it. */
function pageOf(trace: Trace): string {
  const data = JSON.stringify(trace).replaceAll('<', '\\u003c');
  const style = themeStyle + overviewStyle + turnsStyle;
  // A browser hashes what it has parsed, and by then line ends are plain.
  const only = (text: string): string =>
    `'sha256-${createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('base64')}'`;
  const policy = `default-src 'none'; script-src ${only(script)}; style-src ${only(style)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Trace</title>
<style>${style}</style>
${body}
<script type="application/json" id="data">${data}</script>
<script type="module">${script}</script>
</html>
`;
}
