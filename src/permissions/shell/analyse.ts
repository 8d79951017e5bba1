import { type Assignment, type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word } from 'unbash';
import { fromShell, hostPath } from '../../util/index.ts';
import { type Doubts, noteDoubts } from './doubts.ts';
import { isListing, listsNames } from './listings.ts';
import { doubtAbout, isHarmlessRedirect } from './redirects.ts';
import { Variables } from './variables.ts';
import { type Arg, plain, UNKNOWN } from './words.ts';
import { isHarmlessVariable, programOf, unwrap } from './wrappers.ts';

const MAX_COMMAND_CHARS = 1_000_000;
const MAX_STEPS = 1000;
const MAX_NESTING = 6;
const MAX_FOLDERS = 16;

const OPAQUE_PROGRAMS = new Set(['eval', 'alias', 'enable', 'hash', 'trap', 'fc', 'shopt']);

/** One program that the command line may run. */
export interface Step {
  args: Arg[];
  /** Where in the line it stands, or the command that it is a part of. */
  at: number;
  /** Every folder that it may run in. */
  cwds: string[];
  /** The variables set for it that could change what it does, as written. */
  settings: string[];
  /** The step is a wrapper, or a guess at what one runs. Only deny and ask rules are matched against it. */
  isShadow: boolean;
  /** It runs other programs, so only a rule that spells it out admits it. */
  needsExactRule?: boolean;
}

export interface Analysis extends Doubts {
  steps: Step[];
  redirects: { kind: 'read' | 'write'; arg: Arg; cwds: string[]; at: number }[];
}

/**
 * What a command line would run and redirect, from its syntax tree alone. It errs towards finding more.
 * `firstFolder` is where a `cd` that starts the line is known to lead.
 */
export function analyse(command: string, cwd: string, home: string, firstFolder?: string): Analysis {
  const walker = new Walker(cwd, home, firstFolder);
  try {
    walker.script(command, { isShadow: false, settings: [], depth: 0 });
  } catch {
    walker.found.unknownPrograms ??= 'it is too large or too deeply nested';
  }
  if (walker.variables.isLoopVariableChanged) walker.found.unknownPrograms ??= "it changes a loop's variable";
  return walker.found;
}

/** What the commands inside a wrapper inherit from it. */
interface Frame {
  isShadow: boolean;
  settings: string[];
  depth: number;
  at?: number;
  /** Its input is a list of files' names. */
  isFedNames?: boolean;
}

class Walker {
  readonly found: Analysis = { steps: [], redirects: [] };
  readonly variables: Variables;
  readonly #home: string;
  readonly #firstFolder: string | undefined;
  #cwds: string[];
  /** Where the command just visited leads if it is a `cd` that succeeds. */
  #movedTo: string[] | undefined;
  #loopDepth = 0;

  constructor(cwd: string, home: string, firstFolder: string | undefined) {
    this.#firstFolder = firstFolder;
    this.#cwds = [cwd];
    this.#home = home;
    this.variables = new Variables(home, this.found);
  }

  script(source: string, frame: Frame): void {
    if (source.length > MAX_COMMAND_CHARS || frame.depth > MAX_NESTING) throw new RangeError();
    if (/[\x00-\x08\x0b-\x1f\x7f]|\S\\\n\S/.test(source))
      this.found.unknownPrograms ??= 'it holds odd white space or control characters';
    this.#visit(parse(source), frame);
  }

  #visit(node: SyntaxNode, outer: Frame): void {
    const frame = ['Script', 'Statement', 'AndOr'].includes(node.type) ? outer : { ...outer, at: outer.at ?? node.pos };
    const children = (): void => forEachChild(node, (child) => this.#visit(child, frame));
    noteDoubts(node, this.found);
    if (node.type === 'ParameterExpansion') this.variables.noteExpansion(node);
    else if (node.type === 'Assignment') this.variables.noteAssignment(node);
    else if (node.type === 'Redirect') this.#redirect(node, frame.at ?? 0);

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
        this.variables.bind(
          name,
          node.type === 'For' ? node.wordlist?.flatMap((word) => this.variables.expand(word)) : undefined,
        );
      this.#loopDepth += 1;
      children();
      this.#loopDepth -= 1;
      if (name !== undefined) this.variables.unbind(name);
    } else if (node.type === 'Subshell' || node.type === 'CommandExpansion') {
      const outside = this.#cwds;
      children();
      this.#cwds = outside;
    } else children();
  }

  #redirect(redirect: Redirect, at: number): void {
    const { operator, target } = redirect;
    for (const arg of target ? this.variables.expand(target) : [UNKNOWN]) {
      if (isHarmlessRedirect(redirect, arg)) continue;
      if (/^\/dev\/(?:tcp|udp)\//.test(arg.value ?? '')) this.found.unknownPrograms ??= 'it opens a connection';
      this.found.unknownEffects ??= doubtAbout(redirect, arg);
      for (const place of target && arg.value === undefined ? this.variables.guessed(target) : [arg])
        this.found.redirects.push({ kind: operator === '<' ? 'read' : 'write', arg: place, cwds: this.#cwds, at });
    }
  }

  /** Only what follows `cd x &&` is sure to be in `x`. Anything else may also be where the shell was before. */
  #chain(commands: readonly SyntaxNode[], operators: readonly string[], frame: Frame): void {
    const anywhere = new Set<string>();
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
      if (potent[0]) this.found.unknownEffects ??= `it sets ${potent[0].name}`;
      return;
    }
    const words = [node.name, ...node.args];
    const argsBy = (valuesOf: (word: Word) => Arg[]): Arg[] =>
      words.flatMap((word) => (word.type === 'Word' ? valuesOf(word) : { text: word.text, value: undefined }));
    const args = argsBy((word) =>
      isListing(word) ? [{ text: word.text, value: undefined, isListed: true }] : this.variables.expand(word),
    );
    if (this.variables.hasGuesses && args.some(({ value }) => value === undefined))
      this.#run(
        argsBy((word) => this.variables.guessed(word)),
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
    if (program === undefined) found.unknownPrograms ??= 'the name of a program is only known when it runs';
    else if (OPAQUE_PROGRAMS.has(program)) found.unknownPrograms ??= `it uses ${program}`;
    else this.variables.declare(program, args.slice(1));

    const wrapping = unwrap(args, frame.isFedNames);
    const isShadow = frame.isShadow || wrapping?.isTransparent === true;
    found.steps.push({
      args,
      at: frame.at ?? 0,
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
        at: frame.at,
      };
      for (const setting of wrapping.settings ?? []) this.variables.assign(setting.split('=', 1)[0] ?? '');
      for (const inner of wrapping.commands ?? []) this.#run(inner, inside);
      if (wrapping.script !== undefined) this.#inSubshell(wrapping.script, inside);
      if (wrapping.unknownPrograms) found.unknownPrograms ??= wrapping.unknownPrograms;
    }
    return program && ['cd', 'pushd', 'popd'].includes(program) ? this.#changeFolder(args) : undefined;
  }

  #inSubshell(script: string, frame: Frame): void {
    const cwds = this.#cwds;
    this.variables.inAnotherShell(() => this.script(script, frame));
    this.#cwds = cwds;
  }

  #changeFolder(args: Arg[]): string[] | undefined {
    const target = args.length === 1 ? this.#home : plain(args[1]);
    const isKnown = plain(args[0]) === 'cd' && args.length <= 2 && target && !target.startsWith('-');
    if (!isKnown || this.#loopDepth > 0 || this.#cwds.length >= MAX_FOLDERS) {
      this.found.unknownEffects ??= 'it moves to a folder that is not known';
      return undefined;
    }
    // Bash first takes `..` by the letter. If nothing is there, it follows links as the system does.
    const moved = this.#cwds.flatMap((cwd) => {
      const followed = hostPath.isAbsolute(target) ? fromShell(target, cwd) : `${cwd}/${target}`;
      return /(?:^|\/)\.\.\/+[^/]/.test(followed) ? [hostPath.resolve(followed), followed] : hostPath.resolve(followed);
    });
    const isSure =
      this.found.steps.length === 1 && this.#firstFolder !== undefined && moved.includes(this.#firstFolder);
    this.#cwds = [...new Set([...(isSure ? [] : this.#cwds), ...moved])];
    return moved;
  }
}
