// Runs one program in a pseudo-terminal, as a process of its own. In harness, every later child would inherit the
// terminal's master, and with it a confined command could type into any job.
// In: lines of JSON, first what to start, then `{ keys }` or `{ size }`. Out: the program's output, and its id on stderr.
const fs = require('node:fs');

const RETRY_MS = 10;
const MAX_DRAIN_READS = 256;

let pty;
let terminal;
let unwritten = Buffer.alloc(0);

function start({ addon, argv: [program, ...args], cwd, env, size }) {
  pty = require(addon);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const helper = addon.replace(/pty\.node$/, 'spawn-helper');
  terminal = pty.fork(program, args, variables, cwd, size.columns, size.rows, -1, -1, true, helper, finish);
  // Once nobody has this end open, Node takes the first short read for the last.
  fs.openSync(terminal.pty, fs.constants.O_RDWR | fs.constants.O_NOCTTY);
  process.stderr.write(`${terminal.pid}\n`);
  terminal.output = new (require('node:tty').ReadStream)(terminal.fd).on('error', () => {});
  terminal.output.pipe(process.stdout, { end: false });
}

function finish(code, signal) {
  terminal.output.unpipe();
  process.stdout.write(terminal.output.read() ?? '');
  try {
    for (let reads = 0; reads < MAX_DRAIN_READS; reads += 1) {
      const bytes = Buffer.alloc(4096);
      process.stdout.write(bytes.subarray(0, fs.readSync(terminal.fd, bytes)));
    }
  } catch {
    // Nothing is left.
  }
  process.stdout.write('', () => process.exit(signal ? 128 + signal : code));
}

/** A stream would block here for as long as the program does not read. */
function flush() {
  try {
    unwritten = unwritten.subarray(fs.writeSync(terminal.fd, unwritten));
  } catch (error) {
    if (error.code !== 'EAGAIN') unwritten = Buffer.alloc(0);
  }
  if (unwritten.length > 0) setTimeout(flush, RETRY_MS);
}

function type(keys) {
  const isIdle = unwritten.length === 0;
  unwritten = Buffer.concat([unwritten, Buffer.from(keys, 'base64')]);
  if (isIdle) flush();
}

process.on('uncaughtException', (error) => {
  process.stderr.write(`${error.message}\n`, () => process.kill(process.pid, 'SIGKILL'));
});
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const message = JSON.parse(line);
    if (!terminal) start(message);
    else if (message.size) pty.resize(terminal.fd, message.size.columns, message.size.rows);
    else type(message.keys);
  })
  // An ordinary exit would wait for the program.
  .on('close', () => process.kill(process.pid, 'SIGKILL'));
