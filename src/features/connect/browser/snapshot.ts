// A page's accessibility tree as few lines of text, and what has changed in them.
import { diffArrays } from 'diff';
import { oneLine } from '../../../util/index.ts';

const MAX_VALUE_CHARS = 200;
const MAX_EDITS = 200;
/** With no name or state, these only hold other elements. */
const WRAPPERS = ['generic', 'rowgroup'];

/** As Playwright's `ariaSnapshotJSON` gives it. Its other members are states, such as `checked`. */
export interface AriaNode {
  role: string;
  name?: string;
  text?: string;
  ref?: string;
  cursor?: string;
  active?: boolean;
  children?: (AriaNode | string)[];
}

/** The part of a ref that names its tab. The rest is Playwright's. */
export const tabOf = (ref: string): string => /^t\d+/.exec(ref)?.[0] ?? '';

export function linesOf(nodes: readonly (AriaNode | string)[], tab: string, indent = ''): string[] {
  return nodes.flatMap((node) => {
    if (typeof node === 'string') return indent + oneLine(node, Infinity);
    // The focus moves with every click, which would count as a change.
    const { role, name, text, ref, cursor, active: _, children = [], ...rest } = node;
    const states = Object.entries(rest).map(([key, value]) =>
      value === true ? key : `${key}=${oneLine(String(value), MAX_VALUE_CHARS)}`,
    );
    if (WRAPPERS.includes(role) && !name && !text && !cursor && states.length === 0 && children.length > 0)
      return linesOf(children, tab, indent);
    const head = [role, name && JSON.stringify(name), ref && `[${tab}${ref}]`, ...states].filter(Boolean).join(' ');
    return [`${indent}${head}${text ? `: ${oneLine(text, Infinity)}` : ''}`, ...linesOf(children, tab, `${indent} `)];
  });
}

/** The lines that went and came, or `undefined` where the whole page says it as briefly. */
export function changesBetween(before: string[], after: string[]): string[] | undefined {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS })?.flatMap(({ added, removed, value }) =>
    added || removed ? value.map((line) => `${added ? '+' : '-'} ${line.trimStart()}`) : [],
  );
  return changes && changes.length < after.length ? changes : undefined;
}
