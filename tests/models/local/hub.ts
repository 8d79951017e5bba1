// A stand-in for Hugging Face, whose files come from a second server as the real ones come from a content network.

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { project } from '../../support/project.ts';

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function entryFor([path, content]) {
  const bytes = Buffer.from(content);
  const oid = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  const lfs = /\.(?:gguf|safetensors)$/.test(path)
    ? { oid: createHash('sha256').update(bytes).digest('hex') }
    : undefined;
  return { type: 'file', path, size: bytes.length, oid, lfs };
}

/** `repositories` maps each name to its files. `serve` may take over a download, and `list` may change a listing. */
export async function withHub(repositories, { serve, list = (entries) => entries, files } = {}) {
  const requests = [];
  const network = await listen((request, response) => {
    const [, repository, path] = /^\/([^/]+\/[^/]+)\/(.*)/.exec(request.url);
    const from = Number(/\d+/.exec(request.headers.range ?? '0'));
    const bytes = Buffer.from(repositories[repository][path]);
    requests.push({ path, from, token: request.headers.authorization });
    response.statusCode = from > 0 ? 206 : 200;
    if (!serve?.({ response, bytes, from })) response.end(bytes.subarray(from));
  });
  const tokens = [];
  const url = await listen((request, response) => {
    const [, listed, repository = listed, path] = /^\/(?:api\/models\/(.+)\/tree\/main|(.+)\/resolve\/main\/(.+))/.exec(
      request.url,
    );
    tokens.push(request.headers.authorization);
    if (!repositories[repository]) response.writeHead(403).end();
    else if (listed) response.end(JSON.stringify(list(Object.entries(repositories[listed]).map(entryFor))));
    else response.writeHead(302, { location: `${network}/${repository}/${path}` }).end();
  });

  // It installs nothing, so that no test needs the network.
  const p = await project({ files: { 'bin/npm': '#!/bin/sh\n', ...files } });
  chmodSync(p.path('bin/npm'), 0o755);
  const PATH = `${p.path('bin')}:${p.cleanEnv.PATH}`;
  const start = (args, env) => p.start(args, { unconfigured: true, env: { HF_ENDPOINT: url, PATH, ...env } });
  const shelved = (path) => `~/.harness-code/models/${path}`;
  return { ...p, url, requests, tokens, shelved, start, run: (args, env) => start(args, env).ended };
}
