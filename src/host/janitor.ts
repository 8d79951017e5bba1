// Tidies up after this process when it is killed, and so can't do that itself.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, openSync, unlinkSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { shellQuoted } from '../util/index.ts';

/** Kills the processes in the given sessions, and all their descendants. Without /proc, only the first groups. */
const KILL_FAMILIES = `kill_families() {
  leaders=" $* " family=" $* " known=
  for leader; do kill -STOP "-$leader"; done
  until [ "$known" = "$family" ]; do
    known=$family
    for file in /proc/[0-9]*/stat; do
      read -r row <"$file" || continue
      set -- "\${row%% *}" \${row##*') '}
      case $family in *" $1 "*) ;; *" $3 "* | *" $5 "*) family="$family$1 "; kill -STOP "$1" ;; esac
    done
  done
  kill -KILL $family
  for leader in $leaders; do kill -KILL "-$leader"; done
}`;

const leaders = new Set<number>();
const cleanups = new Set<{ argv: readonly string[] }>();
/** The descriptor of the janitor's script. */
let script: number | undefined;

/** Has that process, which leads a session, killed with all that it started. Gives the way to call that off. */
export const killIfOrphaned = (pid: number): (() => void) => register(leaders, pid);

/** Has that command run, once the processes are dead. Gives the way to call that off. */
export const runIfKilled = (argv: readonly string[]): (() => void) => register(cleanups, { argv });

function register<T>(list: Set<T>, item: T): () => void {
  list.add(item);
  writeScript();
  return () => void (list.delete(item) && writeScript());
}

function writeScript(): void {
  if (process.platform === 'win32') return;
  const lines = [
    ...(leaders.size > 0 ? [KILL_FAMILIES, `kill_families ${[...leaders].join(' ')}`] : []),
    ...Array.from(cleanups, ({ argv }) => argv.map(shellQuoted).join(' ')),
    // What is left of a longer script follows.
    'exit\n',
  ];
  try {
    script ??= start();
    writeSync(script, lines.join('\n'), 0);
  } catch {
    // With nowhere to write, the work still goes on.
  }
}

/**
 * The janitor is a shell that waits for its input to end, as it does when this process ends, and then runs a script.
 * That is in a file with no name, since a message would wake it, which takes longer than a write.
 */
function start(): number {
  const path = `${existsSync('/dev/shm') ? '/dev/shm' : tmpdir()}/harness-janitor-${randomUUID()}`;
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  const shell = spawn('/bin/sh', ['-c', 'read _; exec /bin/sh <&3'], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', file],
  });
  shell.on('error', () => {}).unref();
  (shell.stdin as Socket | null)?.unref();
  return file;
}
