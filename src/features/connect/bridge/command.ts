import type { Context } from '../../../plugin/index.ts';
import { oneLine, sleep, UsageError } from '../../../util/index.ts';
import { refreshBadge } from './badge.ts';
import { filesOf, textAt } from './files.ts';
import { isManagerName, MANAGERS, usualManager } from './managers.ts';
import { install, managerInUse, remove } from './service.ts';
import { setUp } from './setup.ts';

const USAGE = `Use bridge setup [APP [USER…]], bridge start [${Object.keys(MANAGERS).join(' | ')}], bridge stop or bridge status.`;
/** Long enough for cc-connect to have refused its configuration. */
const TRIAL_MS = 1000;
/** What may choose the model, or the way to it. */
const MODEL_VARIABLE = /^HARNESS_(?:PROVIDER|BASE_URL|MODEL|AUTH_TOKEN)$|_API_KEY$|^https?_proxy$/i;

export async function runCommand(argv: string[], context: Context): Promise<void> {
  const [action = 'status', ...words] = argv;
  try {
    if (action === 'setup') await setUp(words, context);
    else if (action === 'start' && words.length <= 1) await start(words[0], context);
    else if (action === 'stop' && words.length === 0) await stop(context);
    else if (action === 'status' && words.length === 0) await showStatus(context);
    else throw new UsageError(USAGE);
  } finally {
    if (context.ui.interactive) refreshBadge(context);
  }
}

async function start(given: string | undefined, context: Context): Promise<void> {
  const { local, ui, setup } = context;
  const name = given ?? (await managerInUse(context)) ?? usualManager((await local.machine()).platform);
  if (!isManagerName(name)) throw new UsageError(USAGE);
  if (!(await local.stat(filesOf(context).config)))
    throw new UsageError('No folder is set up. Run "harness bridge setup" in one first.');

  await install(name, context);
  await sleep(TRIAL_MS, context.signal);
  if (!(await MANAGERS[name](context).isRunning()))
    throw new Error(`cc-connect ended at once, and ${name} will keep trying. ${await lastWords(context)}`);
  ui.show(`The bridge is running, under ${name}.`);

  const lost = Object.keys(setup.env).filter((variable) => MODEL_VARIABLE.test(variable) && setup.env[variable]);
  if (lost.length > 0)
    ui.warn(`The service is not given ${lost.sort().join(', ')}. It goes by your settings and "harness login".`);
}

async function stop(context: Context): Promise<void> {
  context.ui.show(
    (await remove(context)) ? 'The bridge is stopped. Its set-up is kept.' : 'The bridge was not running.',
  );
}

async function showStatus(context: Context): Promise<void> {
  const { config, log } = filesOf(context);
  const name = await managerInUse(context);
  if (!name && !(await context.local.stat(config)))
    return context.ui.show('The bridge is not set up. Run "harness bridge setup" in the folder that it is to work in.');
  const isRunning = name && (await MANAGERS[name](context).isRunning());
  const state = !name
    ? 'stopped'
    : isRunning
      ? `running, under ${name}`
      : `down, under ${name}. ${await lastWords(context)}`;
  context.ui.show({
    kind: 'table',
    rows: [
      ['Bridge', state],
      ['Set-up', config],
      ['Log', log],
    ],
  });
}

async function lastWords(context: Context): Promise<string> {
  const { output, log } = filesOf(context);
  const line = (await textAt(output, context))?.trim().split('\n').at(-1);
  return line ? `It said: ${oneLine(line, 300)}` : `See ${log}.`;
}
