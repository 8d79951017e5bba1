import { hang, wrap } from '../look/layout.ts';
import type { Look } from '../look/look.ts';
import type { Block } from '../transcript/scrollback.ts';
import { inline } from './inline.ts';

const RULE_CELLS = 40;

export function proseLine(line: string, isJoined: boolean): Block {
  return { isDone: true, isJoined, render: (width, look) => renderLine(line, width, look) };
}

function renderLine(line: string, width: number, look: Look): string[] {
  const { theme } = look;
  const [, hashes, heading = ''] = /^ {0,3}(#{1,6})\s+(.*)$/.exec(line) ?? [];
  if (hashes) {
    const text = theme.bold(inline(heading.replace(/ #+ *$/, ''), theme));
    return wrap(hashes.length <= 2 ? theme.accent(text) : text, width);
  }
  if (/^ {0,3}(?:[-*_=] *){3,}$/.test(line)) return [theme.rule('─'.repeat(Math.min(width, RULE_CELLS)))];

  const [, spaces = '', rest = ''] = /^(\s*)(.*)$/s.exec(line.replaceAll('\t', '    ')) ?? [];
  const indent = spaces.slice(0, Math.floor(width / 3));
  if (rest.startsWith('>') && width > 12) {
    return renderLine(rest.replace(/^> ?/, ''), width - indent.length - 2, look).map(
      (row) => `${indent}${theme.rule('│')} ${theme.italic(row)}`,
    );
  }
  const [, marker, item = ''] = /^([-*+]|\d{1,6}[.)])\s+(.*)$/s.exec(rest) ?? [];
  if (!marker) return hang(indent, inline(rest, theme), width);
  return hang(`${indent}${theme.muted(/\d/.test(marker) ? marker : '•')} `, inline(item, theme), width);
}
