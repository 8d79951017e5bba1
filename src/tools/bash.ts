import { defineTool } from '../core/tool.ts';
import description from './bash.md';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;

export const bash = defineTool({
  name: 'Bash',
  description,
  lean: { description: 'Runs a shell command in the project, such as ls or the tests.', fields: ['command'] },
  inputSchema: {
    type: 'object',
    properties: {
      command: { type: 'string', minLength: 1 },
      timeout: {
        type: 'number',
        description: `Milliseconds; ${DEFAULT_TIMEOUT_MS} by default, ${MAX_TIMEOUT_MS} at most`,
      },
      run_in_background: { type: 'boolean' },
      dangerouslyDisableSandbox: { type: 'boolean', description: 'Asks the user. Only if the sandbox blocked it' },
    },
    required: ['command'],
  },
  async prepare(
    { command, timeout = 0, run_in_background: inBackground, dangerouslyDisableSandbox: isOutside },
    context,
  ) {
    if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
    if ((await context.workspace.machine()).platform === 'win32' && />\s*nul\b/i.test(command)) {
      throw new Error(
        'This shell is bash, where "> nul" makes a file that Windows can hardly delete. Use "> /dev/null".',
      );
    }
    const { shellFolder } = await import('./shell/script.ts');
    const [{ startJob }, { runLine }] = [await import('./shell/run-command.ts'), await import('./shell/parts.ts')];
    const cwd = shellFolder(context);
    const timeoutMs = timeout > 0 ? Math.min(timeout, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
    return {
      summary: command,
      effects: [
        { kind: 'command', command, cwd, sandbox: isOutside ? 'outside' : 'inside', canRunInParts: !inBackground },
      ],
      run: ({ restrictions, ...options }) =>
        inBackground
          ? startJob({ command, cwd, timeoutMs: undefined, restrictions }, context)
          : runLine({ command, cwd, timeoutMs, restrictions }, context, options),
    };
  },
});
