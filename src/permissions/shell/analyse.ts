import {
  type Assignment,
  type Command,
  forEachChild,
  type ParameterExpansionPart,
  parse,
  type Redirect,
  type SyntaxNode,
  type Word,
} from 'unbash';
import { fromShell, hostPath } from '../../core/paths.ts';
import { isSecretName } from '../../core/secrets.ts';
import { isListing, listsNames } from './listings.ts';
import { doubtAbout, isHarmlessRedirect } from './redirects.ts';
import { type Arg, expand, literal, plain, UNKNOWN } from './words.ts';
import { isHarmlessVariable, programOf, unwrap } from './wrappers.ts';

const MAX_COMMAND_CHARS = 1_000_000;
const MAX_STEPS = 1000;
const MAX_NESTING = 6;
const MAX_FOLDERS = 16;
const MAX_GUESSES = 4;

/** These change how the shell reads or runs all that follows. */
const POTENT_VARIABLE = /^(?:IFS|PS[0-4]|ENV|BASH\w*|PROMPT_COMMAND|SHELLOPTS|GLOBIGNORE|CDPATH|POSIXLY_CORRECT)$/;
const OPAQUE_PROGRAMS = new Set(['eval', 'alias', 'enable', 'hash', 'trap', 'fc', 'shopt']);
const DECLARERS = new Set([
  'declare',
  'typeset',
  'local',
  'export',
  'readonly',
  'read',
  'mapfile',
  'readarray',
  'getopts',
  'let',
  'unset',
]);
const NUMERIC_TESTS = new Set(['-eq', '-ne', '-lt', '-le', '-gt', '-ge']);

/** One program that the command line may run. */
export interface Step {
  args: Arg[];
  /** Every folder that it may run in. */
  cwds: string[];
  /** The variables set for it that could change what it does, as written. */
  settings: string[];
  /** It is a wrapper, or lies in one that can't be seen through. Rules that stop it count; nothing else does. */
  isShadow: boolean;
  /** It runs other programs, so only a rule that spells it out admits it. */
  needsExactRule?: boolean;
}

export interface Analysis {
  steps: Step[];
  redirects: { kind: 'read' | 'write'; arg: Arg; cwds: string[] }[];
  /** Why it is not known which programs run. */
  opaque?: string;
  /** Why it is not known all that they will do. */
  murky?: string;
}

/** What a command line would run and redirect, from its syntax tree alone. It errs towards finding more. */
export function analyse(command: string, cwd: string, home: string): Analysis {
  const walker = new Walker(cwd, home);
  try {
    walker.script(command, { isShadow: false, settings: [], depth: 0 });
  } catch {
    walker.found.opaque ??= 'it is too large or too deeply nested';
  }
  return walker.finish();
}

/** What the commands inside a wrapper inherit from it. */
interface Frame {
  isShadow: boolean;
  settings: string[];
  depth: number;
  /** Its input is a list of files' names. */
  isFedNames?: boolean;
}

class Walker {
  readonly found: Analysis = { steps: [], redirects: [] };
  readonly #scope: { home: string; variables: Map<string, Arg[]> };
  readonly #looped = new Set<string>();
  readonly #assigned = new Set<string>();
  /** What the line has assigned to variables so far. They may hold something else by the time they are used. */
  readonly #guesses = new Map<string, Arg[]>();
  #cwds: string[];
  /** Where the command just visited leads if it is a `cd` that succeeds. */
  #movedTo: string[] | undefined;
  #loopDepth = 0;

  constructor(cwd: string, home: string) {
    this.#cwds = [cwd];
    this.#scope = { home, variables: new Map([['HOME', [literal(home)]]]) };
  }

  script(source: string, frame: Frame): void {
    if (source.length > MAX_COMMAND_CHARS || frame.depth > MAX_NESTING) throw new RangeError();
    if (/[\x00-\x08\x0b-\x1f\x7f]|\S\\\n\S/.test(source))
      this.found.opaque ??= 'it holds odd white space or control characters';
    this.#visit(parse(source), frame);
  }

  finish(): Analysis {
    if ([...this.#looped].some((name) => this.#assigned.has(name)))
      this.found.opaque ??= "it changes a loop's variable";
    return this.found;
  }

  #visit(node: SyntaxNode, frame: Frame): void {
    const children = (): void => forEachChild(node, (child) => this.#visit(child, frame));
    this.#inspect(node);
    if (node.type === 'AndOr') this.#chain(node.commands, node.operators, frame);
    else if (node.type === 'Command') this.#command(node, frame);
    else if (node.type === 'Pipeline') {
      for (const [at, command] of node.commands.entries()) {
        const isBare =
          command.type === 'Command' &&
          command.suffix.every(({ type }) => type === 'Word') &&
          command.prefix.length === 0;
        this.#visit(command, { ...frame, isFedNames: isBare && listsNames(node, at) });
      }
    } else if (
      node.type === 'For' ||
      node.type === 'While' ||
      node.type === 'ArithmeticFor' ||
      node.type === 'Select'
    ) {
      const name = 'name' in node ? node.name.value : undefined;
      if (name !== undefined)
        this.#bind(name, node.type === 'For' ? node.wordlist?.flatMap((word) => expand(word, this.#scope)) : undefined);
      this.#loopDepth += 1;
      children();
      this.#loopDepth -= 1;
      this.#scope.variables.delete(name ?? '');
    } else if (node.type === 'Subshell' || node.type === 'CommandExpansion') {
      const outside = this.#cwds;
      children();
      this.#cwds = outside;
    } else children();
  }

  /** Notes what a node does by itself, whatever is in it. */
  #inspect(node: SyntaxNode): void {
    const { found } = this;
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) found.opaque ??= 'it does not parse';
        break;
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
        if (!node.script) found.opaque ??= 'it does not parse';
        if (node.type === 'ArithmeticCommandExpansion') found.murky ??= 'it does arithmetic on text';
        break;
      case 'Word':
        if (/[^\S \t\n]|[\u200b-\u200f\u2060]/.test(node.text) && !/^["']/.test(node.text))
          found.opaque ??= 'it holds odd white space';
        break;
      // Arithmetic evaluates a variable's text, which may hold a command.
      case 'ArithmeticWord':
        if (!/^\d+$/.test(node.value)) found.murky ??= 'it does arithmetic on variables';
        break;
      case 'ArithmeticExpansion':
      case 'ArithmeticCommand':
        if (!node.expression) found.opaque ??= 'it does not parse';
        break;
      case 'TestBinary':
        if (NUMERIC_TESTS.has(node.operator) && !/^\d+$/.test(node.left.text + node.right.text))
          found.murky ??= 'it does arithmetic on variables';
        break;
      case 'TestUnary':
        if (['-v', '-R'].includes(node.operator)) found.murky ??= 'it looks a variable up by name';
        break;
      case 'SimpleExpansion':
        if (isSecretName(node.text.slice(1))) found.murky ??= `it reads ${node.text}`;
        break;
      case 'ParameterExpansion':
        this.#parameter(node);
        break;
      case 'Assignment':
        if (node.index || node.value.type === 'ArrayValue') found.murky ??= 'it sets an array';
        else this.#guess(node.name, node.value);
        this.#assign(node.name);
        break;
      case 'Function':
        found.murky ??= 'it defines a function, which can stand in for any program';
        break;
      case 'Coproc':
      case 'ExtendedGlob':
      case 'LocaleString':
        found.murky ??= 'it uses rare syntax';
        break;
      case 'FileDescriptorVariable':
        found.opaque ??= 'it stores a file descriptor in a variable';
        break;
      case 'Redirect':
        this.#redirect(node);
        break;
    }
  }

  #parameter({ parameter, prefix, index, operation }: ParameterExpansionPart): void {
    const isSimple = !operation || ['Remove', 'Replace', 'CaseModification'].includes(operation.type);
    const isDefault = operation?.type === 'Default' && !operation.operator.includes('=');
    if (prefix === '!' || operation?.type === 'Transform' || operation?.type === 'Unknown')
      this.found.opaque ??= 'it expands a variable indirectly';
    else if (operation?.type === 'Default' && !isDefault) this.#assign(parameter);
    if (index || !(isSimple || isDefault) || isSecretName(parameter)) this.found.murky ??= `it works on $${parameter}`;
  }

  #assign(name: string): void {
    this.#assigned.add(name);
    if (POTENT_VARIABLE.test(name)) this.found.opaque ??= `it sets ${name}`;
  }

  #bind(name: string, values: Arg[] | undefined): void {
    if (this.#scope.variables.has(name) || POTENT_VARIABLE.test(name)) this.#assign(name);
    if (!isHarmlessVariable(name, 'shell')) this.found.murky ??= `it sets ${name}`;
    this.#looped.add(name);
    this.#scope.variables.set(name, values?.length ? values : [UNKNOWN]);
  }

  #guess(name: string, word: Word): void {
    const values = [...(this.#guesses.get(name) ?? []), ...this.#guessed(word)];
    this.#guesses.set(name, values.filter(({ value }) => value !== undefined).slice(-MAX_GUESSES));
  }

  /** What a word stands for if variables still hold what they were given. Good for stopping it, never for allowing it. */
  #guessed(word: Word): Arg[] {
    const guesses = [...this.#guesses].filter(([, values]) => values.length > 0);
    const args = expand(word, { ...this.#scope, variables: new Map([...guesses, ...this.#scope.variables]) });
    return args.map((arg) => ({ ...arg, isLoose: args.length > 1 || arg.value?.includes('\0') }));
  }

  #redirect(redirect: Redirect): void {
    const { operator, target } = redirect;
    for (const arg of target ? expand(target, this.#scope) : [UNKNOWN]) {
      if (isHarmlessRedirect(redirect, arg)) continue;
      if (/^\/dev\/(?:tcp|udp)\//.test(arg.value ?? '')) this.found.opaque ??= 'it opens a connection';
      this.found.murky ??= doubtAbout(redirect, arg);
      for (const place of target && arg.value === undefined ? this.#guessed(target) : [arg])
        this.found.redirects.push({ kind: operator === '<' ? 'read' : 'write', arg: place, cwds: this.#cwds });
    }
  }

  /** Only what follows `cd x &&` is sure to be in `x`. Anything else may also be where the shell was before. */
  #chain(commands: readonly SyntaxNode[], operators: readonly string[], frame: Frame): void {
    const anywhere = new Set(this.#cwds);
    for (const [at, command] of commands.entries()) {
      if (operators[at - 1] === '||') this.#cwds = [...anywhere];
      this.#visit(command, frame);
      for (const cwd of this.#cwds) anywhere.add(cwd);
      const isSure = command.type === 'Command' && operators[at] === '&&' && operators[at - 1] !== '||';
      if (isSure && this.#movedTo) this.#cwds = this.#movedTo;
    }
    this.#cwds = [...anywhere];
  }

  #command(node: Command, frame: Frame): void {
    // `IFS= read` sets it for that one builtin, which runs nothing.
    const isReadsOwn = (child: SyntaxNode): boolean =>
      node.name?.text === 'read' && child.type === 'Assignment' && /^IFS=[,:]?$/.test(child.text);
    forEachChild(node, (child) => isReadsOwn(child) || this.#visit(child, { ...frame, isFedNames: false }));
    const assignments = node.prefix.filter(
      (item): item is Assignment => item.type === 'Assignment' && !isReadsOwn(item),
    );
    const potent = assignments.filter(({ name }) => !isHarmlessVariable(name, node.name ? 'program' : 'shell'));
    this.#movedTo = undefined;
    if (!node.name) {
      if (potent[0]) this.found.murky ??= `it sets ${potent[0].name}`;
      return;
    }
    const words = [node.name, ...node.args];
    const argsBy = (valuesOf: (word: Word) => Arg[]): Arg[] =>
      words.flatMap((word) => (word.type === 'Word' ? valuesOf(word) : { text: word.text, value: undefined }));
    const args = argsBy((word) =>
      isListing(word) ? [{ text: word.text, value: undefined, isListed: true }] : expand(word, this.#scope),
    );
    if (this.#guesses.size > 0 && args.some(({ value }) => value === undefined))
      this.#run(
        argsBy((word) => this.#guessed(word)),
        { ...frame, isShadow: true },
      );
    const moved = this.#run(args, { ...frame, settings: [...frame.settings, ...potent.map(({ text }) => text)] });
    this.#movedTo = plain(args[0]) === 'cd' ? moved : undefined;
  }

  /** Gives the folders that it leads to, if it is a `cd`. */
  #run(args: Arg[], frame: Frame, needsExactRule = false): string[] | undefined {
    const { found } = this;
    const program = programOf(args);
    if (found.steps.length >= MAX_STEPS || frame.depth > MAX_NESTING) throw new RangeError();
    if (program === undefined) found.opaque ??= 'the name of a program is only known when it runs';
    else if (OPAQUE_PROGRAMS.has(program)) found.opaque ??= `it uses ${program}`;
    else if (DECLARERS.has(program)) this.#declare(program, args.slice(1));

    const wrapping = unwrap(args, frame.isFedNames);
    const isShadow = frame.isShadow || wrapping?.isTransparent === true;
    found.steps.push({
      args,
      cwds: this.#cwds,
      settings: frame.settings,
      isShadow,
      needsExactRule: needsExactRule || wrapping?.needsExactRule,
    });
    if (wrapping) {
      const inside = {
        isShadow: frame.isShadow || !wrapping.isTransparent,
        settings: [...frame.settings, ...(wrapping.settings ?? [])],
        depth: frame.depth + 1,
      };
      for (const setting of wrapping.settings ?? []) this.#assign(setting.split('=', 1)[0] ?? '');
      for (const inner of wrapping.commands ?? []) this.#run(inner, inside);
      if (wrapping.script !== undefined) this.#inSubshell(wrapping.script, inside);
      if (wrapping.opaque) found.opaque ??= wrapping.opaque;
    }
    return program && ['cd', 'pushd', 'popd'].includes(program) ? this.#changeFolder(args) : undefined;
  }

  #inSubshell(script: string, frame: Frame): void {
    const [cwds, variables] = [this.#cwds, this.#scope.variables];
    this.#scope.variables = new Map([['HOME', [literal(this.#scope.home)]]]);
    this.script(script, frame);
    [this.#cwds, this.#scope.variables] = [cwds, variables];
  }

  #declare(program: string, args: Arg[]): void {
    for (const { text, value } of args) {
      const name = /^[A-Za-z_]\w*(?=\+?=|$)/.exec(value ?? text)?.[0];
      if (name) this.#assign(name);
      if (name && !isHarmlessVariable(name, 'shell') && !isHarmlessVariable(name, 'program'))
        this.found.murky ??= `it sets ${name}`;
      const isFlag = value?.startsWith('-');
      if (
        isFlag
          ? /[ni]/.test(value ?? '') && ['declare', 'typeset', 'local'].includes(program)
          : !name && /[$`[]/.test(text)
      ) {
        this.found.opaque ??= 'it names a variable indirectly';
      }
    }
  }

  #changeFolder(args: Arg[]): string[] | undefined {
    const target = args.length === 1 ? this.#scope.home : plain(args[1]);
    const isKnown = plain(args[0]) === 'cd' && args.length <= 2 && target && !target.startsWith('-');
    if (!isKnown || this.#loopDepth > 0 || this.#cwds.length >= MAX_FOLDERS) {
      this.found.murky ??= 'it moves to a folder that is not known';
      return undefined;
    }
    // Bash first takes `..` by the letter. If nothing is there, it follows links as the system does.
    const moved = this.#cwds.flatMap((cwd) => {
      const followed = hostPath.isAbsolute(target) ? fromShell(target, cwd) : `${cwd}/${target}`;
      return /(?:^|\/)\.\.\/+[^/]/.test(followed) ? [hostPath.resolve(followed), followed] : hostPath.resolve(followed);
    });
    this.#cwds = [...new Set([...this.#cwds, ...moved])];
    return moved;
  }
}
