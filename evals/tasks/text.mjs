/** A tag for a file's text: it drops the first line break and the common indent, and keeps backslashes as written. */
export function text({ raw: [source] }) {
  const lines = source.trimEnd().split('\n').slice(1);
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return `${lines.map((line) => line.slice(indent)).join('\n')}\n`;
}
