// Which of the user's own commands talk to them. All others run with no terminal, as the model's do.
import { analyse } from '../permissions/shell/analyse.ts';

const ALWAYS =
  /^(?:sudo|su|doas|passwd|ssh|ssh-add|ssh-keygen|scp|sftp|mosh|telnet|ftp|gpg|kinit|n?vim?|view|nano|pico|emacs|hx|micro|less|more|man|[hb]?top|watch|tmux|screen|tig|lazygit|fzf|ncdu|gdb|lldb|i?pdb3?|psql|mysql|mariadb|mongosh|nix-shell|read)$/;
/** These prompt when they are given no program to run. */
const REPL =
  /^(?:[ib]?python[\d.]*|pypy3?|node|deno|irb|pry|lua|luajit|ghci|iex|erl|julia|R|scala|jshell|bc|redis-cli|(?:ba|da|z|k|fi)?sh)$/;
const OTHERS = [
  /^git (?:-[Cc] \S+ )*(?:add|checkout|reset|restore|stash|commit|clean|rebase)\b.* (?:-[a-z]?[pi]|--patch|--interactive)(?: |$)/,
  /^git (?:commit(?!.* (?:-[a-z]*[mFC]|--(?:message|file|no-edit|fixup|dry-run)))|mergetool|difftool)\b/,
  /^(?:npm|pnpm|yarn|bun|poetry) (?:init|create)\b(?!.* (?:-y|--yes)\b)/,
  /^(?:npm|pnpm|yarn|docker|podman|gh|glab|gcloud|aws|az|cargo|heroku|vercel|firebase)(?: auth| sso)? login\b/,
  /^(?:docker|podman|kubectl) .* -(?:it|ti)\b/,
  /^(?:poetry|pipenv|python[\d.]* manage\.py|(?:bin\/)?rails) (?:shell|console)$/,
  /^sqlite3(?: -\S+)*(?: \S+)?$/,
  /^python[\d.]* (?:-i|-m i?pdb)\b|^node (?:-i|inspect)\b| --pdb\b/,
];

export function needsTerminal(command: string): boolean {
  const { steps, redirects } = analyse(command, '/', '/');
  // What is fed to a program takes the keyboard's place.
  const isFed = redirects.some(({ kind }) => kind === 'read') || /(?<!\|)\|(?!\|)|<</.test(command);
  return steps.some(({ args }) => {
    const [path = '', ...rest] = args.map(({ value, text }) => value ?? text);
    const program = path.slice(path.lastIndexOf('/') + 1);
    if (rest.includes('--help') || rest.includes('--version')) return false;
    if (ALWAYS.test(program)) return program !== 'read' || !isFed;
    if (REPL.test(program) && rest.every((arg) => /^-(?:[qil]|-quiet|-login)$/.test(arg))) return !isFed;
    return OTHERS.some((pattern) => pattern.test([program, ...rest].join(' ')));
  });
}
