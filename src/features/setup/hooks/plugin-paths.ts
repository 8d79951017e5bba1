const PATH = /\$\{CLAUDE_PLUGIN_(?:ROOT|DATA)\}/g;
/** A here-document runs to the end, since its quotes are only text. */
const OUTSIDE_QUOTES = /\\.|\$'(?:[^'\\]|\\.)*'|'[^']*'|(?<!\S)#[^\n]*|<<<|<<.*|\$\{\w+\}|./sy;
const IN_DOUBLE_QUOTES = /\\.|\$\(|./sy;
const STARTS_SHELL = /\b(?:ba|da|z)?sh\s+-\w*c\s+$/;

/**
 * Makes a plugin's two paths expand, each as one piece of text, however the command quotes them.
 * Only the quoting changes: the shell takes the values from its environment, so nothing in them is read as code.
 */
export function withPluginPaths(command: string): string {
  /** What closes each quote or bracket that is open. */
  const open: string[] = [];
  let result = '';
  for (let at = 0; at < command.length; ) {
    const pattern = open.at(-1) === '"' ? IN_DOUBLE_QUOTES : OUTSIDE_QUOTES;
    pattern.lastIndex = at;
    const [piece = ''] = pattern.exec(command) ?? [];
    at += piece.length;
    const isQuoted = pattern === IN_DOUBLE_QUOTES;
    if (piece === open.at(-1)) open.pop();
    else if (piece === '"' || piece === '`') open.push(piece);
    else if (piece === (isQuoted ? '$(' : '(')) open.push(')');

    const [quote] = /^\$?'/.exec(piece) ?? [];
    // A shell that is handed the text expands it by itself.
    if (quote && !STARTS_SHELL.test(result)) result += piece.replace(PATH, (path) => `'"${path}"${quote}`);
    else result += piece.startsWith('${') ? piece.replace(PATH, '"$&"') : piece;
  }
  return result;
}
