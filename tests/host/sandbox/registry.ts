// A package registry on loopback, and small packages to put in it.
import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder, takeAsking } from './support.ts';

const digest = (algorithm, bytes, encoding = 'hex') => createHash(algorithm).update(bytes).digest(encoding);

const ARCHIVERS = {
  tar: (names) => ['tar', ['czf', 'archive', ...names]],
  zip: (names) => [
    'python3',
    ['-c', 'import sys, zipfile\nwith zipfile.ZipFile("archive", "w") as z: [*map(z.write, sys.argv[1:])]', ...names],
  ],
};

export function archive(kind, files) {
  const cwd = scratchFolder(tmpdir());
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content, { mode: 0o755 });
  }
  execFileSync(...ARCHIVERS[kind](Object.keys(files)), { cwd });
  return readFileSync(join(cwd, 'archive'));
}

/** With a `host`, it is reached by that name through a proxy, which it is itself. `folder` has more files to serve. */
export async function registry({ host, folder } = {}) {
  const files = new Map();
  const logins = [];
  const http = createServer(({ url, headers }, response) => {
    const path = decodeURIComponent(new URL(url, 'http://registry').pathname);
    if (headers.authorization) logins.push(headers.authorization);
    const stored = folder && existsSync(join(folder, path)) && readFileSync(join(folder, path));
    const body = files.get(path) ?? stored;
    const type = path.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(body ? 200 : 404, { 'content-type': type, 'cache-control': 'max-age=600' }).end(body || '');
  });
  http.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    http.emit('connection', socket);
  });
  await new Promise((resolve) => http.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void http.close().closeAllConnections());
  const address = `http://127.0.0.1:${http.address().port}`;
  const url = host ? `http://${host}` : address;

  return {
    url,
    address,
    files,
    logins,
    urlWithLogin: url.replace('//', '//me:stand-in@'),
    npm(name, manifest = {}, more = {}) {
      const version = { name, version: '1.0.0', ...manifest };
      const content = { 'package.json': JSON.stringify(version), 'index.js': `module.exports = '${name}'`, ...more };
      const tarball = archive(
        'tar',
        Object.fromEntries(Object.entries(content).map(([path, text]) => [`package/${path}`, text])),
      );
      const path = `/${name}/-/${name}-1.0.0.tgz`;
      const dist = {
        tarball: url + path,
        shasum: digest('sha1', tarball),
        integrity: `sha512-${digest('sha512', tarball, 'base64')}`,
      };
      const versions = { '1.0.0': { ...version, dist } };
      files.set(path, tarball);
      files.set(
        `/${name}`,
        JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions, time: { '1.0.0': '2020-01-01T00:00:00Z' } }),
      );
    },
    wheel(name) {
      const info = `${name}-1.0.dist-info`;
      const file = `${name}-1.0-py3-none-any.whl`;
      const wheel = archive('zip', {
        [`${name}.py`]: `NAME = '${name}'\ndef main(): print(NAME)\n`,
        [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${name}:main\n`,
        [`${info}/RECORD`]: '',
      });
      files.set(`/${file}`, wheel);
      files.set(`/simple/${name}/`, `<!DOCTYPE html><a href="/${file}#sha256=${digest('sha256', wheel)}">${file}</a>`);
    },
    goModule(name) {
      const [module, manifest] = [`example.com/${name}`, `module example.com/${name}\n`];
      const path = `/${module.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`)}/@v`;
      const source = `package ${name}\nconst Name = "${name}"\n`;
      files.set(`${path}/list`, 'v1.0.0\n');
      files.set(`${path}/v1.0.0.info`, '{"Version":"v1.0.0"}');
      files.set(`${path}/v1.0.0.mod`, manifest);
      files.set(
        `${path}/v1.0.0.zip`,
        archive('zip', { [`${module}@v1.0.0/go.mod`]: manifest, [`${module}@v1.0.0/a.go`]: source }),
      );
    },
    /** The name has four letters or more. */
    crate(name) {
      const crate = archive('tar', {
        [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`,
        [`${name}-1.0.0/src/lib.rs`]: `pub const NAME: &str = "${name}";`,
      });
      const entry = { name, vers: '1.0.0', deps: [], features: {}, cksum: digest('sha256', crate) };
      files.set('/config.json', JSON.stringify({ dl: `${url}/crates` }));
      files.set(`/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`, JSON.stringify(entry));
      files.set(`/crates/${name}/1.0.0/download`, crate);
    },
  };
}

/** Runs a command as the user would, and gives all that it prints. */
export async function outside(p, command, env = {}) {
  const options = { cwd: p.cwd, env: { ...p.cleanEnv, ...env } };
  const { stdout } = await promisify(execFile)('bash', ['-c', `exec 2>&1; ${command}`], options).catch((error) => {
    throw new Error(`${command}\n${error.stdout}`);
  });
  return stdout.trim();
}

/** The user's files, each with the time of its last change. */
function homeOf({ home }) {
  const under = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.name === '.harness-code') return [];
      return entry.isDirectory() ? under(path) : `${path} ${lstatSync(path).mtimeMs}`;
    });
  return under(home);
}

/**
 * Has the model run commands in `acceptEdits`, for a user who allows each thing for the session. Every command must
 * succeed confined, and leave the user's files alone.
 */
export async function inside(p, commands, env = {}) {
  const [before, logs] = [homeOf(p), p.logs()];
  const { asked, results } = await takeAsking(
    p,
    commands,
    { allow: true, always: 0 },
    { env: { ...p.cleanEnv, ...env }, persist: true },
  );
  const events = p.events(p.logs().find((log) => !logs.includes(log)));
  const ofType = (wanted) => events.filter(({ type }) => type === wanted);
  expect(
    ofType('result').map(({ outcome }) => outcome),
    results.join('\n\n'),
  ).toEqual(commands.map(() => 'ok'));
  expect(events.flatMap(({ decision }) => (decision ? decision.confined : []))).toEqual(commands.map(() => true));
  expect(homeOf(p)).toEqual(before);
  return { questions: asked.map(({ reason }) => reason), results };
}
