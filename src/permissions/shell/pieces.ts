// Where a command line can be cut, so that running the pieces in one shell after another comes to the same.
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import type { LinePart } from '../../core/action.ts';

/** Builtins whose effect would be lost in the next shell, so the line can't be cut after one. */
const STATEFUL =
  /^(?:set|shopt|exit|return|exec|trap|read|mapfile|pushd|popd|umask|ulimit|declare|typeset|readonly|wait)$/;
/** These may set variables that are not exported, which are lost at a cut. That matters if one is read after it. */
const SETS_VARIABLES = /^(?:source|\.|eval|let|getopts|builtin|command)$/;
const SETS_IN_PASSING = /\$\{\w+:?=|\(\(|\b(?:for|select) \w|\bprintf +-v/;
const READS_VARIABLE = /\$\{?[!#]?[A-Za-z_]|\(\(/;
const ABOUT_THE_LAST = /\$\{?(?:[?!]|_\b|PIPESTATUS)/;

/** A pipeline or a compound command at the top of a line. */
export interface Piece {
  start: number;
  /** Here-documents included. */
  end: number;
  after: LinePart['after'];
  /** The line can be cut just before it. */
  isDetachable: boolean;
}

export function piecesOf(line: string): Piece[] {
  const pieces: Piece[] = [];
  let [isStateful, hasVariables] = [false, false];
  for (const statement of parse(line).commands) {
    const { command } = statement;
    const [nodes, operators] = command.type === 'AndOr' ? [command.commands, command.operators] : [[command], []];
    for (const [at, node] of nodes.entries()) {
      const earlierEnd = pieces.at(-1)?.end ?? 0;
      const text = line.slice(node.pos, node.end);
      const losesVariables = hasVariables && READS_VARIABLE.test(line.slice(node.pos));
      const piece: Piece = {
        start: node.pos,
        end: Math.max(node.end, earlierEnd),
        after: operators[at - 1] ?? ';',
        isDetachable: !isStateful && !losesVariables && earlierEnd <= node.pos && !ABOUT_THE_LAST.test(text),
      };
      isStateful ||= statement.background === true;
      if (statement.background)
        Object.assign(piece, { end: Math.max(piece.end, statement.end), isDetachable: piece.isDetachable && at === 0 });
      const look = (inner: SyntaxNode): void => {
        if (inner.type === 'HereDoc') piece.end = Math.max(piece.end, inner.closing?.end ?? line.length);
        if (inner.type === 'Command') isStateful ||= !inner.name || STATEFUL.test(inner.name.text);
        if (inner.type === 'Command') hasVariables ||= SETS_VARIABLES.test(inner.name?.text ?? '');
        forEachChild(inner, look);
      };
      look(node);
      hasVariables ||= SETS_IN_PASSING.test(text);
      pieces.push(piece);
    }
  }
  return pieces;
}
