import { join } from 'node:path';
import { call, project, ROOT } from '../../support/project.ts';

export const lsp = (operation, file_path, more = {}) => call('LSP', { operation, file_path, ...more });

export const edit = (file_path, old_string, new_string) => [
  call('Read', { file_path }),
  call('Edit', { file_path, old_string, new_string }),
];

/** A project with the real TypeScript and pyright on the PATH. */
export async function withServers(options) {
  const p = await project(options);
  p.cleanEnv.PATH = `${join(ROOT, 'node_modules/.bin')}:${p.cleanEnv.PATH}`;
  return p;
}

/** The source of a server that answers a hover with what `onHover`, a function's body, returns. */
export const toyServer = (onHover) => `
const fs = require('node:fs');
const send = (message) => {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  process.stdout.write('Content-Length: ' + Buffer.byteLength(body) + '\\r\\n\\r\\n' + body);
};
const hover = (params) => { ${onHover} };
let input = '';
process.stdin.setEncoding('latin1').on('data', (chunk) => {
  input += chunk;
  for (let head; (head = /^Content-Length: (\\d+)\\r\\n\\r\\n/.exec(input)); ) {
    const end = head[0].length + Number(head[1]);
    if (input.length < end) return;
    const { id, method, params } = JSON.parse(input.slice(head[0].length, end));
    input = input.slice(end);
    const contents = method === 'textDocument/hover' && hover(params);
    if (method === 'textDocument/didOpen')
      send({ method: 'textDocument/publishDiagnostics', params: { uri: params.textDocument.uri, diagnostics: [] } });
    if (method === 'initialize') send({ id, result: { capabilities: {} } });
    else if (id !== undefined && contents !== undefined) send({ id, result: contents ? { contents } : null });
  }
});`;

export const toyEntry = (more = {}) => ({
  command: 'node',
  args: ['server.cjs'],
  extensionToLanguage: { '.toy': 'toy' },
  ...more,
});
