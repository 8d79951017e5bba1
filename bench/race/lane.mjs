// One entrant's own repository, home and endpoint, and the two ways to run it there.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { openPty } from '../../tests/support/pty.mjs';
import { withProject } from '../support.mjs';
import { ENTRANTS } from './entrants.mjs';
import { endFamily } from './processes.mjs';

export const LAST_WORD = 'THE-END';
const FILES = 2000;
const SCREEN_WAIT_MS = 60_000;
/** The emulator does not say what its colours are, as a real terminal does. These are text and background. */
const COLOURS = { 10: 'ffff/ffff/ffff', 11: '0000/0000/0000' };

function repositoryFiles() {
  const files = { '~/.gitconfig': '[user]\nname = Race\nemail = race@example.com\n' };
  for (let file = 0; file < FILES; file += 1)
    files[`lib/part${file % 50}/unit${file}.js`] = `exports.unit = () => ${file};\n`.repeat(20);
  return files;
}

export function withLane(name, peers, work) {
  // With routes, a peer that probes the server gets a plain 404.
  const endpoint = { routes: {}, isLenient: true };
  return withProject({ files: repositoryFiles(), endpoint }, (project) => work(new Lane(name, peers, project)));
}

class Lane {
  #project;
  #peers;
  #env;
  #answer = () => LAST_WORD;

  constructor(name, peers, project) {
    const { cwd, model } = project;
    const { PATH, HOME, TMPDIR, LANG } = project.env;
    this.name = name;
    this.entrant = ENTRANTS[name];
    this.#project = project;
    this.#peers = peers;
    this.#env = { PATH, HOME, TMPDIR, LANG, PWD: cwd, SHELL: '/bin/bash', TERM: 'xterm-256color' };
    for (const args of ['init -qb main', 'add .', 'commit -qm Start'])
      execFileSync('git', args.split(' '), { cwd, env: this.#env });
    const step = (request) => {
      model.add(step);
      // Each holds the whole conversation, so a long session's would fill the memory.
      model.requests.length = 0;
      return this.#answer(request);
    };
    model.add(step);
  }

  #command(prompt) {
    const { cwd, home, model } = this.#project;
    const bin = (program) => join(this.#peers, 'node_modules/.bin', program);
    const { files = {}, env, argv } = this.entrant.setUp({ url: model.url, prompt, cwd, bin });
    // The files are written once: an agent may keep its own caches in them.
    for (const [name, content] of Object.entries(files).filter(([name]) => !existsSync(join(home, name)))) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), typeof content === 'string' ? content : JSON.stringify(content));
    }
    return { argv, options: { cwd, env: { ...this.#env, ...env } } };
  }

  /**
   * Runs one prompt to its end. `answer` gets each request and its number, and must finish with the last word.
   * `peakMB` is that of the largest process, and `cpuMs` counts the agent and the children that it waited for.
   */
  async headless(answer, limitMs) {
    const exchanges = [];
    this.#answer = (request) => {
      exchanges.push({ bytes: Buffer.byteLength(request.raw), times: request.times });
      return answer(request, exchanges.length - 1);
    };
    const { argv, options } = this.#command('Begin');
    const report = join(this.#env.TMPDIR, 'time');
    const startedAt = performance.now();
    const child = spawn('time', ['--format=%U %S %M', `--output=${report}`, ...argv], {
      ...options,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const timer = setTimeout(() => endFamily(child.pid), limitMs);
    const ended = once(child, 'close').finally(() => clearTimeout(timer));
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), ended]);

    const [violation] = this.#project.model.violations.splice(0);
    if (violation) throw new Error(`the endpoint refused a request: ${violation}`);
    if (status === null) throw new Error(`it was stopped after ${limitMs / 1000} s`);
    if (status !== 0 || !stdout.includes(LAST_WORD))
      throw new Error(`it ended with status ${status}: ${JSON.stringify(`${stdout}${stderr}`.slice(-300))}`);
    const [user, system, peakKB] = readFileSync(report, 'utf8').split(' ').map(Number);
    return { startedAt, exchanges, cpuMs: (user + system) * 1000, peakMB: peakKB / 1024 };
  }

  /** Gives `work` the terminal UI as it starts, and ends it afterwards. */
  async inTerminal(work) {
    const { argv, options } = this.#command();
    const terminal = openPty(argv, { ...options, cols: 120, rows: 40 });
    const { emulator, child, startedAt } = terminal;
    for (const [code, colour] of Object.entries(COLOURS)) {
      emulator.parser.registerOscHandler(Number(code), (query) => {
        if (query === '?') terminal.type(`\x1b]${code};rgb:${colour}\x07`);
        return true;
      });
    }
    /** The time at which output makes `holds` true. */
    const when = (holds) =>
      new Promise((resolve, reject) => {
        const fail = () => reject(new Error(`its screen stayed at ${JSON.stringify(terminal.screen().slice(-300))}`));
        const timer = setTimeout(fail, SCREEN_WAIT_MS);
        const watch = emulator.onWriteParsed(() => {
          if (!holds()) return;
          resolve(performance.now());
          clearTimeout(timer);
          watch.dispose();
        });
      });
    try {
      return await work({ terminal, startedAt, when });
    } finally {
      endFamily(child.pid);
      await terminal.exited;
      // What a UI asks by itself, such as a check of the key, is no part of a later trial.
      this.#project.model.violations.length = 0;
    }
  }
}
