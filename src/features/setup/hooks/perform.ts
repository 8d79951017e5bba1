import { isFar, textOf, withVariables } from '../../../plugin/index.ts';
import { allowList } from '../../../plugin/settings.ts';
import { exec } from '../../../plugin/shell.ts';
import { fitsAddress, hostPath, isObject, oneLine, own } from '../../../util/index.ts';
import { type Output, printed } from './answer.ts';
import type { Action, Run } from './hook.ts';
import { withPluginPaths } from './plugin-paths.ts';

const MAX_OUTPUT_BYTES = 4 * 1024 * 1024;

type ActionOf<Type> = Extract<Action, { type: Type }>;

/** Rejects with what completes "The hook failed: …". */
export async function perform(action: Action, run: Run): Promise<Output> {
  if (run.isFar && (action.type === 'http' || action.type === 'mcp_tool'))
    throw new Error(`a project on another machine can't have ${action.type} hooks, which act from this one`);
  switch (action.type) {
    case 'command':
      return runCommand(action, run);
    case 'http':
      return post(action, run);
    case 'mcp_tool':
      return callTool(action, run);
    case 'function': {
      const { input, signal } = run;
      return printed(JSON.stringify(await action.run(structuredClone(input), input.tool_use_id, { signal })) ?? '');
    }
    default:
      return (await import('./judge.ts')).judge(action, run);
  }
}

/** A project's hook names its scripts from the folder of its settings. An agent's work tree has its own such folder. */
function folderFor({ isFar, isProjects, context: { cwd, setup } }: Run): string {
  if (isProjects) return hostPath.resolve(cwd, hostPath.relative(setup.cwd, setup.root));
  return isFar ? cwd : (setup.remote?.localCwd ?? cwd);
}

async function runCommand({ command, args }: ActionOf<'command'>, run: Run): Promise<Output> {
  const { input, variables, signal, context } = run;
  const host = run.isFar ? context.workspace : context.local;
  const { shell } = await host.machine();
  const argv = args
    ? [command, ...args].map((word) => withVariables(word, variables))
    : [shell, '-c', variables.CLAUDE_PLUGIN_ROOT ? withPluginPaths(command) : command];
  const { code, stdout, stderr, ...exit } = await exec(host, argv, {
    cwd: folderFor(run),
    env: variables,
    input: `${JSON.stringify(input)}\n`,
    signal,
    maxBytes: MAX_OUTPUT_BYTES,
  });
  if (exit.stoppedBy === 'lost') throw new Error('the connection was lost, so its outcome is unknown');
  if (code === null) throw new Error(`it was ended by ${exit.signal}`);
  return { status: code, stdout, stderr };
}

async function post({ url, headers, allowedEnvVars }: ActionOf<'http'>, run: Run): Promise<Output> {
  const { input, variables, signal, context } = run;
  const { send } = await import('../../../plugin/net.ts');
  const { setup, settings } = context;
  const { env } = setup;
  const addresses = allowList(setup.layers, 'allowedHttpHookUrls');
  if (addresses && !addresses.entries.some((pattern) => fitsAddress(String(pattern), url)))
    throw new Error(`its address is not among ${addresses.name}`);
  const permitted = allowList(setup.layers, 'httpHookAllowedEnvVars')?.entries ?? allowedEnvVars;
  const layers = setup.layers.filter(({ scope }) => !isFar(setup, scope));
  const added = setup.remote ? layers.map(({ values }) => values.env) : [settings.env];
  const visible = Object.assign({}, env, ...added, variables);
  const fill = (_whole: string, braced?: string, bare?: string): string => {
    const name = braced ?? bare ?? '';
    return allowedEnvVars.includes(name) && permitted.includes(name) ? String(own<unknown>(visible, name) ?? '') : '';
  };
  const filled = Object.entries(headers).map(([name, value]) => [name, value.replace(/\$(?:\{(\w+)\}|(\w+))/g, fill)]);
  const { status, read } = await send(new URL(url), {
    env,
    signal,
    method: 'POST',
    headers: { 'content-type': 'application/json', ...Object.fromEntries(filled) },
    body: JSON.stringify(input),
    // The hook's own timeout is the limit.
    silenceMs: 0,
  });
  const body = await read(MAX_OUTPUT_BYTES);
  if (status < 200 || status > 299) throw new Error(`the server answered ${status}`);
  return printed(body.toString());
}

/** The names of the tools that hooks are calling just now. Those calls set off no hooks. */
export const ownCalls = (): string[] => [];

async function callTool({ name, input: template }: ActionOf<'mcp_tool'>, { input, context }: Run): Promise<Output> {
  const valueAt = (path: string): unknown =>
    path.split('.').reduce<unknown>((node, key) => (isObject(node) ? own(node, key) : undefined), input) ?? '';
  const fill = (_key: string, value: unknown): unknown =>
    typeof value !== 'string'
      ? value
      : value.replace(/\$\{([\w.]+)\}/g, (_whole, path: string) => {
          const found = valueAt(path);
          return typeof found === 'string' ? found : JSON.stringify(found);
        });
  const calls = context.once(ownCalls);
  calls.push(name);
  try {
    const { outcome, message } = await context.callTool(name, JSON.parse(JSON.stringify(template), fill));
    if (outcome !== 'ok') throw new Error(oneLine(textOf(message.content), 300));
    return printed(textOf(message.content));
  } finally {
    calls.splice(calls.indexOf(name), 1);
  }
}
