import type { SyntaxNode } from 'unbash';
import { isSecretName } from '../../core/secrets.ts';

const NUMERIC_TESTS = new Set(['-eq', '-ne', '-lt', '-le', '-gt', '-ge']);

/** What the analysis of a line could not tell. Each field holds the first reason that was found. */
export interface Doubts {
  /** Why it is not known which programs run. */
  unknownPrograms?: string;
  /** Why it is not known all that they will do. */
  unknownEffects?: string;
}

/** Notes what is doubtful in a node by itself, whatever is in it and whatever came before. */
export function noteDoubts(node: SyntaxNode, found: Doubts): void {
  switch (node.type) {
    case 'Script':
      if (node.errors?.length) found.unknownPrograms ??= 'it does not parse';
      break;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
    case 'ArithmeticCommandExpansion':
      if (!node.script) found.unknownPrograms ??= 'it does not parse';
      if (node.type === 'ArithmeticCommandExpansion') found.unknownEffects ??= 'it does arithmetic on text';
      break;
    case 'Word':
      if (/[^\S \t\n]|[\u200b-\u200f\u2060]/.test(node.text) && !/^["']/.test(node.text))
        found.unknownPrograms ??= 'it holds odd white space';
      break;
    // Arithmetic evaluates a variable's text, which may hold a command.
    case 'ArithmeticWord':
      if (!/^\d+$/.test(node.value)) found.unknownEffects ??= 'it does arithmetic on variables';
      break;
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
      if (!node.expression) found.unknownPrograms ??= 'it does not parse';
      break;
    case 'TestBinary':
      if (NUMERIC_TESTS.has(node.operator) && !/^\d+$/.test(node.left.text + node.right.text))
        found.unknownEffects ??= 'it does arithmetic on variables';
      break;
    case 'TestUnary':
      if (['-v', '-R'].includes(node.operator)) found.unknownEffects ??= 'it looks a variable up by name';
      break;
    case 'SimpleExpansion':
      if (isSecretName(node.text.slice(1))) found.unknownEffects ??= `it reads ${node.text}`;
      break;
    case 'Function':
      found.unknownEffects ??= 'it defines a function, which can stand in for any program';
      break;
    case 'Coproc':
    case 'ExtendedGlob':
    case 'LocaleString':
      found.unknownEffects ??= 'it uses rare syntax';
      break;
    case 'FileDescriptorVariable':
      found.unknownPrograms ??= 'it stores a file descriptor in a variable';
      break;
  }
}
