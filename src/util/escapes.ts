// Control sequences, string sequences (titles, links, clipboard writes) and two-character escapes.
const ESCAPE_SEQUENCE =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const DIRECTION_OVERRIDE = /[\u202a-\u202e\u2066-\u2069]/g;
/** Characters of no width: joiners, marks of direction, separators and tags. */
const INVISIBLE = /[\u061c\u200b-\u200f\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;
const HIDDEN = new RegExp([CONTROL, DIRECTION_OVERRIDE, INVISIBLE].map(({ source }) => source).join('|'), 'gu');

/** For text that a person is to approve: spells each character that a screen would hide or obey. */
export function spellHidden(text: string, spell: (character: string) => string): string {
  return text.replace(HIDDEN, spell);
}

/** Text that a terminal will only print: no escapes, and no controls but tab and newline. */
export function sanitize(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL, '').replace(DIRECTION_OVERRIDE, '');
}

/** What a terminal would be left showing: colours dropped, and only the last state of anything redrawn. */
export function foldRedraws(output: string): string {
  if (!/[\x00-\x08\x0b-\x1f\x7f-\x9f]/.test(output)) return output;
  const lines: string[] = [];
  for (const line of output.split('\n')) {
    for (const [, count] of line.matchAll(/\x1b\[(\d*)[AF]/g)) {
      lines.length = Math.max(0, lines.length - (Number(count) || 1));
    }
    const states = line.split(/\r|\x1b\[(?:[01]?G|\d*[AF])/).map((state) => state.replace(ESCAPE_SEQUENCE, ''));
    const last = applyBackspaces(states.findLast((state) => state !== '') ?? '');
    lines.push(last.replaceAll('\0', '␀').replace(CONTROL, ''));
  }
  return lines.join('\n');
}

function applyBackspaces(line: string): string {
  if (!line.includes('\b')) return line;
  const kept: string[] = [];
  for (const character of line) {
    if (character === '\b') kept.pop();
    else kept.push(character);
  }
  return kept.join('');
}
