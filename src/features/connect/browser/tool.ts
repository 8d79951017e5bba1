import { type Action, assertNoMasks, type Context, type Effect } from '../../../plugin/index.ts';
import { parseAddress } from '../../../plugin/net.ts';
import { displayPath, joinWords, oneLine } from '../../../util/index.ts';
import { Browser } from './browser.ts';
import { findChrome } from './find.ts';
import type { Input } from './input.ts';
import { launch } from './launch.ts';
import { slot } from './slot.ts';

/** The fields that an action can't do without. Those that have any act on the page. */
const NEEDS: Partial<Record<Input['action'], (keyof Input)[]>> = {
  click: ['ref'],
  type: ['ref', 'text'],
  press: ['key'],
};

export async function prepareAction(input: Input, context: Context): Promise<Action> {
  const { action, ref, text, key } = input;
  const state = context.once(slot);
  const missing = NEEDS[action]?.find((field) => input[field] === undefined);
  if (missing) throw new Error(`${action} needs ${missing}.`);
  if (ref !== undefined && !/^(?:t\d+)?(?:f\d+)?e\d+$/.test(ref))
    throw new Error('ref is what a snapshot shows in brackets, such as e12.');
  if (action === 'screenshot' && context.model.info?.images === false)
    throw new Error('This model cannot see images. Use the action snapshot.');
  assertNoMasks(input, [{ kind: 'unknown' }], context.secrets);

  // It waits for the edits and commands before it in a reply, and each host that a page reaches is gated in turn.
  const effects: Effect[] = [{ kind: 'session', drives: action in NEEDS }, { kind: 'delegate' }];
  if (action === 'close') {
    const run = async (): Promise<string> => {
      await state.browser?.close();
      state.browser = undefined;
      return 'The browser is closed.';
    };
    return { summary: action, effects, run };
  }

  const { browser } = state;
  const isOutdated = browser?.wasBypassing !== (context.mode === 'bypassPermissions');
  if (action !== 'open') {
    if (!browser) throw new Error('No page is open. Use the action open.');
    if (browser.hasEnded) throw new Error('The browser has crashed or was closed. open starts it again.');
    if (isOutdated) throw new Error('The permission mode has changed. open starts the browser again under it.');
    return {
      summary: [action, ref, text !== undefined && JSON.stringify(oneLine(text, 80)), key].filter(Boolean).join(' '),
      effects,
      run: ({ signal }) => browser.perform(input, undefined, signal),
    };
  }

  const url = addressOf(input.url ?? browser?.lastAddress);
  const opening = { summary: `open ${url.href}`, subject: `domain:${url.hostname.replace(/\.+$/, '')}` };
  if (browser && !browser.hasEnded && !isOutdated)
    return { ...opening, effects, run: ({ signal }) => browser.perform(input, url, signal) };

  const { path, isProjects } = await findChrome(context);
  const command = joinWords([displayPath(path, context.cwd)]);
  return {
    ...opening,
    effects: [
      { kind: 'server', name: 'chrome', command, projectProgram: isProjects ? path : undefined, usesNetwork: true },
    ],
    async run(options) {
      await browser?.close();
      state.browser = new Browser(await launch(path, context, options), context);
      return state.browser.perform(input, url, options.signal);
    },
  };
}

function addressOf(given: string | undefined): URL {
  if (given === undefined) throw new Error('open needs url.');
  if (/^\s*(?:file:|[.~/])/i.test(given))
    throw new Error('Files are not opened. Serve their folder in the background, as with python3 -m http.server.');
  return parseAddress(given);
}
