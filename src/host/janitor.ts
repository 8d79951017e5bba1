// Tidies up after this process when it is killed, and so can't do that itself.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { shellQuoted } from '../core/text.ts';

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
}\n`;

const leaders = new Set<number>();
const chores = new Set<{ argv: readonly string[] }>();
let janitor: Socket | undefined;
let pending: NodeJS.Immediate | undefined;

/** Has that process, which leads a session, killed with all that it started. Gives the way to call that off. */
export const killIfOrphaned = (pid: number): (() => void) => enlist(leaders, pid);

/** Has that command run, once the processes are dead. Gives the way to call that off. */
export const runIfKilled = (argv: readonly string[]): (() => void) => enlist(chores, { argv });

function enlist<T>(list: Set<T>, item: T): () => void {
  list.add(item);
  instruct();
  return () => {
    list.delete(item);
    // Nothing waits for this, so it goes after whatever request is due.
    pending ??= setImmediate(instruct);
  };
}

/** The janitor is a shell that reads its script from us. When we end, so does its input, which sets off its trap. */
function instruct(): void {
  clearImmediate(pending);
  pending = undefined;
  if (process.platform === 'win32') return;
  const lines = [
    ...(leaders.size > 0 ? [`kill_families ${[...leaders].join(' ')}`] : []),
    ...Array.from(chores, ({ argv }) => argv.map(shellQuoted).join(' ')),
  ];
  janitor ??= start();
  janitor.write(`trap ${shellQuoted(lines.join('\n'))} EXIT\n`);
}

function start(): Socket {
  const shell = spawn('/bin/sh', { cwd: '/', env: {}, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const input = (shell.stdin as Socket).on('error', () => {});
  const forget = (): void => {
    janitor = undefined;
  };
  shell.on('error', forget).on('exit', forget).unref();
  input.unref().write(KILL_FAMILIES);
  return input;
}
