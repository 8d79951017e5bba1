// Which programs a command line runs, and whose failure would show in its exit status.

import { type AndOr, type Command, forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';
import { type Arg, unwrap } from '../../../plugin/shell.ts';
import { hostPath } from '../../../util/index.ts';

const MAX_LINE_CHARS = 100_000;
const MAX_NESTING = 4;
/** Lies in no project, so nothing that runs there is a check of one. */
const UNKNOWN_FOLDER = '/\0';
const SHELL = /^(?:ba|da|z)?sh$/;

export interface Program {
  words: string[];
  /** Its simple command, as it is written. */
  source: string;
  folder: string;
  /** The assignments in front of it. */
  variables: string[];
  /** The line can succeed only if this program ran and succeeded. */
  decidesStatus: boolean;
}

/** What commands in one shell pass on to the next. */
interface Shell {
  folder: string;
  errexit: boolean;
  pipefail: boolean;
  /** The shell may already have exited with a status of its own choosing. */
  mayHaveLeft: boolean;
}

interface Place {
  decidesStatus: boolean;
  /** On the left of `&&` or `||`, where `set -e` does nothing. */
  isTested: boolean;
  depth: number;
  /** The text that positions are in. */
  script?: string;
}

/** In the order written. Nothing for a line that does not parse. */
export function programsIn(line: string, folder: string, home = UNKNOWN_FOLDER): Program[] {
  const reader = new Reader(home);
  try {
    const shell = { folder, errexit: false, pipefail: false, mayHaveLeft: false };
    reader.script(line, shell, { decidesStatus: true, isTested: false, depth: 0 });
    return reader.programs;
  } catch {
    return [];
  }
}

class Reader {
  readonly programs: Program[] = [];
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
  }

  script(source: string, shell: Shell, place: Place): void {
    if (source.length > MAX_LINE_CHARS || place.depth > MAX_NESTING) throw new RangeError();
    const { commands, errors } = parse(source);
    if (errors?.length) throw new SyntaxError();
    this.#list(commands, shell, { ...place, script: source });
  }

  #list(statements: readonly Statement[], shell: Shell, place: Place): void {
    for (const [at, { command, background }] of statements.entries()) {
      const endsShell =
        command.type === 'AndOr'
          ? command.operators.at(-1) === '||' && isFailingExit(command.commands.at(-1))
          : shell.errexit && !place.isTested;
      const decidesStatus = place.decidesStatus && !background && (at === statements.length - 1 || endsShell);
      this.#visit(command, background ? { ...shell } : shell, { ...place, decidesStatus });
    }
  }

  #visit(node: SyntaxNode, shell: Shell, place: Place): void {
    if (node.type === 'Command') this.#command(node, shell, place);
    else if (node.type === 'AndOr') this.#chain(node, shell, place);
    else if (node.type === 'Redirected') this.#visit(node.command, shell, place);
    else if (node.type === 'BraceGroup') this.#list(node.body.commands, shell, place);
    else if (node.type === 'Subshell') this.#list(node.body.commands, { ...shell }, place);
    else if (node.type === 'Pipeline') {
      const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
      for (const [at, command] of node.commands.entries()) {
        const decidesStatus = place.decidesStatus && !isNegated && (shell.pipefail || at === node.commands.length - 1);
        this.#visit(command, node.commands.length > 1 ? { ...shell } : shell, { ...place, decidesStatus });
      }
    } else if (node.type !== 'Function') this.#inside(node, shell, place);
  }

  /** Conditions, loops and substitutions. */
  #inside(node: SyntaxNode, shell: Shell, place: Place): void {
    forEachChild(node, (child) => this.#visit(child, shell, { ...place, decidesStatus: false }));
  }

  #chain({ commands, operators }: AndOr, shell: Shell, place: Place): void {
    const catches = (operator: string, at: number): boolean => operator === '||' && !isFailingExit(commands[at + 1]);
    const lastCatch = operators.findLastIndex(catches);
    for (const [at, command] of commands.entries()) {
      const decidesStatus = place.decidesStatus && at > lastCatch && operators[at - 1] !== '||';
      this.#visit(command, shell, { ...place, decidesStatus, isTested: place.isTested || at < commands.length - 1 });
    }
  }

  #command(node: Command, shell: Shell, place: Place): void {
    this.#inside(node, shell, place);
    if (!node.name) return;
    const args = [node.name, ...node.args].map((word) => ({
      text: word.text,
      value: word.type === 'Word' && !/[$`]/.test(word.text.replace(/'[^']*'/g, '')) ? word.value : undefined,
    }));
    if (['exit', 'trap'].includes(node.name.value) && !isFailingExit(node)) shell.mayHaveLeft = true;
    const variables = node.prefix.flatMap((part) => (part.type === 'Assignment' ? part.text : []));
    const source = place.script?.slice(node.pos, node.end) ?? '';
    this.#run(
      args,
      shell,
      { ...place, decidesStatus: place.decidesStatus && !shell.mayHaveLeft },
      { variables, source },
    );
  }

  #run(args: Arg[], shell: Shell, place: Place, { variables, source }: Pick<Program, 'variables' | 'source'>): void {
    const words = args.map(({ value, text }) => value ?? text);
    const program = args[0]?.value?.split('/').at(-1) ?? '';
    const { script, commands: [inner] = [], isTransparent } = unwrap(args) ?? {};
    if (script !== undefined && SHELL.test(program)) {
      const own = { folder: shell.folder, errexit: false, pipefail: false, mayHaveLeft: false };
      setOptions(words.slice(1, words.indexOf(script)), own);
      this.script(script, own, { ...place, isTested: false, depth: place.depth + 1 });
    } else if (inner && isTransparent && program !== 'xargs') {
      const set = words.slice(0, -inner.length).filter((word) => /^\w+=/.test(word));
      this.#run(inner, shell, place, { variables: [...variables, ...set], source });
    } else {
      this.programs.push({ words, source, folder: shell.folder, variables, decidesStatus: place.decidesStatus });
      if (program === 'set') setOptions(words.slice(1), shell);
      else if (['cd', 'pushd', 'popd'].includes(program)) shell.folder = this.#folderAt(args[1], shell.folder);
    }
  }

  #folderAt(arg: Arg | undefined, from: string): string {
    const [, start, rest = ''] = /^(~|"?\$(?:HOME|PWD))((?:\/[\w./-]*)?)"?$/.exec(arg?.text ?? '') ?? [];
    if (start) return hostPath.resolve(start.endsWith('PWD') ? from : this.#home, `.${rest}`);
    const target = arg?.value;
    return target && !/^[-~]/.test(target) ? hostPath.resolve(from, target) : UNKNOWN_FOLDER;
  }
}

function setOptions(words: readonly string[], shell: Shell): void {
  for (const [at, word] of words.entries()) {
    if (!/^[-+][a-z]+$/.test(word)) continue;
    const [isOn, named] = [word.startsWith('-'), word.endsWith('o') && words[at + 1]];
    if (word.includes('e') || named === 'errexit') shell.errexit = isOn;
    if (named === 'pipefail') shell.pipefail = isOn;
  }
}

/** As in `|| exit 1` and `|| { echo failed; exit 1; }`. */
function isFailingExit(node: SyntaxNode | undefined): boolean {
  if (node?.type === 'BraceGroup') return isFailingExit(node.body.commands.at(-1)?.command);
  return node?.type === 'Command' && node.name?.value === 'exit' && /^[1-9]\d?$/.test(node.args[0]?.text ?? '');
}
