import { createSession } from 'harness-code';
import { onTestFinished } from 'vitest';
import { scratchProject, standIn } from '../../host/sandbox/support.ts';
import { call, ROOT } from '../../support/project.ts';

export const browse = (action, rest) => call('CallTool', { name: 'Browser', input: { action, ...rest } });

/** Installs the project's own playwright-core, if that is the version that is asked for. */
const NPM = `version=$(node -p "require('${ROOT}/node_modules/playwright-core/package.json').version")
grep -q "\\"$version\\"" package.json && mkdir node_modules && ln -s '${ROOT}/node_modules/playwright-core' node_modules/`;

export const offlineNpm = (p) => standIn(p, 'npm', NPM);

/** A session whose person gives `answer`. `take` has the model take steps, and gives their results. */
export async function browsing({ answer = () => false, env, options, ...rest } = {}) {
  const p = await scratchProject(rest);
  const asked = [];
  const session = await createSession({
    ...p.options,
    env: { ...p.cleanEnv, ...offlineNpm(p), ...env },
    readSettingsFiles: true,
    permissionMode: 'acceptEdits',
    approve: (request) => asked.push(request) && answer(request),
    ...options,
  });
  onTestFinished(() => session.close());
  const take = async (...steps) => {
    p.model.add(...steps, 'Over.');
    await session.prompt('go');
    return p.results().slice(-steps.length);
  };
  return { p, session, asked, take };
}
