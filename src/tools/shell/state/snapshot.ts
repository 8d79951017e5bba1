// Runs the user's start-up files in their own shell, and takes what they have defined.

import { randomUUID } from 'node:crypto';
import type { Context } from '../../../core/context.ts';
import { exec } from '../../../host/exec.ts';
import { isWithin, messageOf, pathBelow, shellQuoted } from '../../../util/index.ts';
import { SHELL_POLICY } from '../policy.ts';
import type { UserShell } from './definitions.ts';
import {
  changesBetween,
  type Definition,
  type Definitions,
  definitionsOf,
  isVariable,
  LIST_IN_BASH,
  LIST_IN_SH,
  mayBeKept,
  readList,
  wordsIn,
} from './definitions.ts';
import { launchEnvironment } from './launch-environment.ts';
import { isOneFunction } from './syntax.ts';

const LIMIT_MS = 5000;
/** These are about the terminal that the files expected, or start one of their own. */
const OF_A_TERMINAL = /^(?:TERM\w*|COLUMNS|LINES|LS_?COLORS|GPG_TTY|CLICOLOR\w*|TMUX\w*|STY)$/;

const ALIASES_IN_BASH = `for __harness in $(compgen -a); do __harness_x=$(alias -- "$__harness"); eval "printf '~%s\\\\0' \${__harness_x#alias }"; done`;

/** The functions will run in bash, so they get stand-ins for the builtins of zsh that they most often call. */
const LIST_IN_ZSH = `emulate -L zsh; local __harness
for __harness in \${(k)parameters}; do case $parameters[$__harness] in
  (scalar|integer)*export*) printf '%s=%s\\0' $__harness "\${(P)__harness}";;
  scalar) printf -- '-%s=%s\\0' $__harness "\${(P)__harness}";;
esac; done
for __harness in \${(k)functions}; do [[ $functions[$__harness] = *'builtin autoload'* ]] ||
  printf '(%s=%s () {\\n%s\\n}\\0' $__harness $__harness "$functions[$__harness]"; done
for __harness in 'rehash:hash -r' 'unfunction:unset -f "$@"' emulate:: setopt:: unsetopt::; do
  printf '(%s=%s () { %s; }\\0' \${__harness%%:*} \${__harness%%:*} \${__harness#*:}; done
for __harness in \${(k)aliases}; do printf '~%s=%s\\0' $__harness "$aliases[$__harness]"; done`;

/** An alias is taken only if it is plain words, which mean the same in bash. */
const LIST_IN_FISH = `${LIST_IN_SH}
for __harness in (alias); echo $__harness | read -lat words
  string match -qr '^[\\w ./~=:@,+-]+$' -- $words[3]; and printf '~%s=%s\\0' $words[2] $words[3]
end`;

/**
 * The files run with no input, and what they print goes nowhere. An `exec tmux` in them does nothing. The list is made
 * as the shell ends, so what they had defined is kept if they exit, or hang and are stopped.
 */
function scriptFor(kind: UserShell['kind'], files: readonly string[], mark: string): string {
  const marked = (list: string): string => `printf '\\0%s\\0' ${mark}\n${list}\nprintf '%s\\0' ${mark}`;
  if (kind === 'fish') return marked(LIST_IN_FISH);
  const list = kind === 'bash' ? `${LIST_IN_BASH}; ${ALIASES_IN_BASH}` : LIST_IN_ZSH;
  // The first of zsh's files may say where the others are.
  const reading =
    kind === 'bash'
      ? files.map((file) => `. ${shellQuoted(file)}`)
      : ['.zshenv', '.zprofile', '.zshrc'].map((name) => `. "\${ZDOTDIR:-$HOME}/${name}"`);
  return [
    'exec 7>&1 >/dev/null 2>&1',
    `__harness_list() { trap - EXIT; trap '' TERM; set +eu; unset HISTFILE; ${kind === 'bash' ? 'shopt -u expand_aliases; ' : ''}{\n${marked(list)}\n} >&7; }`,
    'exec() { :; }',
    "trap __harness_list EXIT; trap '__harness_list; exit' TERM",
    ...reading,
    '__harness_list',
  ].join('\n');
}

export async function takeSnapshot(shell: UserShell, context: Context): Promise<Definitions> {
  const { workspace, setup, ui } = context;
  const { home } = await workspace.machine();
  const texts = await Promise.all(
    shell.files.map((file) => workspace.readFile(file).then((bytes) => Buffer.from(bytes).toString(), String)),
  );
  const exposed = await reachedByProject(shell.files, texts, home, context);
  if (exposed) {
    ui.warn(`Commands run without your shell's set-up, since ${exposed} runs files that the agent may have changed.`);
    return new Map();
  }

  const launched = launchEnvironment(context);
  const path = (launched.PATH ?? '')
    .split(':')
    .filter((folder) => folder.startsWith('/') && !setup.folders.some((project) => isWithin(project, folder)));
  const mark = randomUUID();
  const files = shell.kind === 'bash' ? readByBash(shell.files, texts) : shell.files;
  const flags = { bash: ['--norc', '-ic'], zsh: ['-fic'], fish: ['-lic'] }[shell.kind];
  let output = '';
  try {
    const { stdout, stoppedBy } = await exec(workspace, [shell.program, ...flags, scriptFor(shell.kind, files, mark)], {
      // Some set-ups run what they find in the current folder.
      cwd: home,
      env: { PATH: path.join(':'), TERM: 'dumb', HISTFILE: '/dev/null' },
      timeoutMs: LIMIT_MS,
    });
    output = stdout;
    if (stoppedBy === 'timeout')
      ui.warn(
        `Your shell's start-up files were stopped after ${LIMIT_MS / 1000}s, so commands may lack a part of them.`,
      );
    else if (!output.includes(mark)) ui.warn(`Commands run without your shell's set-up: ${shell.program} ended early.`);
  } catch (error) {
    ui.warn(`Commands run without your shell's set-up. ${messageOf(error)}`);
  }
  const [, list = '', rest] = output.split(`${mark}\0`);
  return rest === undefined ? new Map() : usable(readList(list.split('\0'), 'setUp'), shell, context);
}

/** A login shell reads the first profile, which usually reads `.bashrc` itself. */
function readByBash(files: readonly string[], texts: readonly string[]): string[] {
  const isRead = /^[^#\n]*\.bashrc/m.test(texts[0] ?? '');
  return files.filter((file, at) => at === 0 || (file.endsWith('/.bashrc') && !isRead));
}

/** The first file that lies in the project, or reads one from there, as in a repository of dotfiles. It would run unconfined. */
async function reachedByProject(
  files: readonly string[],
  texts: readonly string[],
  home: string,
  { workspace, setup }: Context,
): Promise<string | undefined> {
  const names = setup.folders.map((folder) => `${isWithin(home, folder) ? `/${pathBelow(home, folder)}` : folder}/`);
  const realPaths = await Promise.all(files.map((file) => workspace.realPath(file)));
  return files.find((_, at) => {
    const sourced = texts[at]?.match(/^(?!\s*alias)(?:[^#\n]*[\s;&|])?(?:source|\.) .*/gm) ?? [];
    return (
      setup.folders.some((folder) => isWithin(folder, realPaths[at] ?? '')) ||
      sourced.some((line) => names.some((name) => line.includes(name)))
    );
  });
}

/** What harness was started with wins, since the user may have chosen it after the files were read. */
function usable(listed: Definitions, { kind }: UserShell, context: Context): Definitions {
  const launched = launchEnvironment(context);
  const commands = [...listed.values()].filter((definition) => !isVariable(definition) && mayBeKept(definition));
  // Those with one underscore are mostly for completion.
  const isHelper = ({ kind, name }: Definition): boolean => kind === 'function' && /^_[^_]/.test(name);
  const called = wordsIn(commands.flatMap((command) => (isHelper(command) ? [] : command.value)).join('\n'));
  for (const name of called) for (const word of wordsIn(listed.get(`function ${name}`)?.value ?? '')) called.add(word);
  const isWanted = (command: Definition): boolean =>
    (!isHelper(command) || called.has(command.name)) &&
    (kind === 'bash' || command.kind === 'alias' || isOneFunction(command));

  const variables = [...listed.values()].filter(isVariable);
  const harmless = context
    .service(SHELL_POLICY)
    ?.withoutKeys(Object.fromEntries(variables.map(({ name, value }) => [name, value])));
  const added = variables.filter(
    ({ name }) => harmless?.[name] !== undefined && launched[name] === undefined && !OF_A_TERMINAL.test(name),
  );
  const all = definitionsOf(
    changesBetween(new Map(), definitionsOf([...added, ...commands.filter(isWanted)]), 'setUp'),
  );
  const value = withNewFolders(launched.PATH ?? '', listed.get('PATH')?.value ?? '');
  if (value !== launched.PATH) all.set('PATH', { kind: 'exported', name: 'PATH', value, origin: 'setUp' });
  context.secrets.learn(Object.fromEntries(added.map(({ name, value }) => [name, value])));
  return all;
}

/** Folders that were already there keep their order, so an environment that was active at the start stays in front. */
function withNewFolders(launched: string, listed: string): string {
  const [old, all] = [launched.split(':').filter(Boolean), [...new Set(listed.split(':').filter(Boolean))]];
  const system = all.findIndex((folder) => /^(?:\/usr)?\/bin$/.test(folder));
  const isNew = (folder: string): boolean => !old.includes(folder);
  const [ahead, behind] = system < 0 ? [all, []] : [all.slice(0, system), all.slice(system)];
  const active = old.filter((folder) => !all.includes(folder) && !/^(?:\/usr(?:\/local)?)?\/s?bin$/.test(folder));
  const front = old.slice(
    0,
    Math.max(
      0,
      old.findIndex((folder) => !active.includes(folder)),
    ),
  );
  return [...front, ...ahead.filter(isNew), ...old.slice(front.length), ...behind.filter(isNew)].join(':');
}
