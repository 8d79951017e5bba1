import { type Context, controlOf, qualified } from '../../../plugin/index.ts';
import { openInBrowser } from '../../../plugin/net.ts';
import { writeTrace } from './write.ts';

export async function traceSession(context: Context): Promise<void> {
  const { local, ui, sessionId, cwd } = context;
  const events = context.log.events();
  if (!events.some(({ type }) => type === 'user' || type === 'result')) return ui.show('Nothing has happened yet.');
  const path = await writeTrace(
    { id: sessionId, cwd: qualified(context.setup, cwd), events },
    context.secrets,
    controlOf(context).stateFolder,
    local,
  );
  ui.show(path);
  if (ui.interactive) await openInBrowser(path, context.setup.env, local);
}
