import { expect, test } from 'vitest';
import { ACCEPT, bash, needSandbox, server } from '../host/sandbox/support.ts';
import { need } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { editor } from './acp/support.ts';
import { serveIn, sharedBrowser } from './web/support.ts';

const open = sharedBrowser();

test('an editor and the browser ask "Allow this host?"', async (context) => {
  needSandbox(context);
  need('curl', context);
  const fetching = bash(`curl -s ${(await server('127.0.0.2')).url}`);
  const p = await project({ script: [fetching, 'Over.', fetching] });
  const acp = await editor(p, { args: ACCEPT });
  await (await acp.open()).prompt('go');
  expect(acp.asked.map(({ toolCall }) => toolCall.title)).toEqual([expect.stringMatching(/^Allow this host\? .*curl/)]);

  const page = await open((await serveIn(p, ['--no-open', ...ACCEPT])).url, context);
  await page.say('go');
  await page.question('Allow this host?');
});
