import { defineTool } from '../../../plugin/index.ts';
import description from './description.md';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;

/** The shell command that would do the same, which is what rules are held against and people are shown. */
function asCommand(code: string): string {
  let end = 'PY';
  const lines = new Set(code.split('\n'));
  for (let count = 1; lines.has(end); count += 1) end = `PY${count}`;
  return `python3 <<'${end}'\n${code.trimEnd()}\n${end}`;
}

export const pythonTool = defineTool({
  name: 'Python',
  description,
  lean: { description: 'Runs Python code. Its variables last between calls.', fields: ['code'] },
  inputSchema: {
    type: 'object',
    properties: {
      code: { type: 'string', minLength: 1 },
      timeout: {
        type: 'number',
        description: `Milliseconds, not counting rlm_wait; ${DEFAULT_TIMEOUT_MS} by default, ${MAX_TIMEOUT_MS} at most`,
      },
      dangerouslyDisableSandbox: { type: 'boolean', description: 'Asks the user. Only if the sandbox blocked it' },
    },
    required: ['code'],
  },
  async prepare({ code: given, timeout = 0, dangerouslyDisableSandbox: isOutside }, context) {
    if (given.includes('\0')) throw new Error('Code cannot hold a NUL character.');
    // Python ends a line at a lone CR too, so people must see it that way.
    const code = given.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    const timeoutMs = timeout > 0 ? Math.min(timeout, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
    const { kernelOf } = await import('./kernel.ts');
    return {
      summary: code,
      effects: [
        { kind: 'command', command: asCommand(code), cwd: context.cwd, sandbox: isOutside ? 'outside' : 'inside' },
      ],
      run: (options) => kernelOf(context).run(code, timeoutMs, options),
    };
  },
});
