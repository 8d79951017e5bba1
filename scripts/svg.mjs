// Draws what a terminal emulator is showing as an SVG picture.
const CELL = { width: 8.4, height: 17 };
const MARGIN = 16;
const SCHEMES = {
  dark: { background: '#1a1c20', foreground: '#e4e4e4' },
  light: { background: '#ffffff', foreground: '#1c1c1c' },
};

function paletteColour(index) {
  const level = (step) => (step === 0 ? 0 : 55 + step * 40);
  const cube = index - 16;
  const rgb =
    index >= 232
      ? Array(3).fill(8 + (index - 232) * 10)
      : [Math.floor(cube / 36), Math.floor(cube / 6) % 6, cube % 6].map(level);
  return `rgb(${rgb})`;
}

/** Runs of cells in one style. A run ends at any character whose width the font may not agree on. */
function runsOf(line) {
  const runs = [];
  for (let column = 0; column < line.length; column += 1) {
    const cell = line.getCell(column);
    const style = [
      cell.isFgPalette() && `fill="${paletteColour(cell.getFgColor())}"`,
      cell.isBold() && 'font-weight="bold"',
      cell.isItalic() && 'font-style="italic"',
      cell.isUnderline() && 'text-decoration="underline"',
    ]
      .filter(Boolean)
      .join(' ');
    const background = cell.isBgPalette() && paletteColour(cell.getBgColor());
    const text = cell.getChars() || ' ';
    const isPlain = /^[ -~─]$/.test(text);
    const last = runs.at(-1);
    if (cell.getWidth() === 0) last.cells += 1;
    else if (isPlain && last?.isPlain && last.style === style && last.background === background)
      Object.assign(last, { text: last.text + text, cells: last.cells + 1 });
    else runs.push({ column, cells: 1, text, style, background, isPlain });
  }
  return runs;
}

export function toSvg(emulator, scheme = 'dark') {
  const buffer = emulator.buffer.active;
  const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
  const shown = lines.slice(0, lines.findLastIndex((line) => line.translateToString(true).trim()) + 1);
  const shapes = shown.flatMap((line, row) =>
    runsOf(line).flatMap(({ column, cells, text, style, background }) => {
      const [x, y] = [(MARGIN + column * CELL.width).toFixed(1), MARGIN + row * CELL.height];
      const escaped = text.trimEnd().replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      return [
        background &&
          `<rect x="${x}" y="${y}" width="${(cells * CELL.width + 0.5).toFixed(1)}" height="${CELL.height}" fill="${background}"/>`,
        escaped && `<text x="${x}" y="${y + 13}" ${style}>${escaped}</text>`,
      ].filter(Boolean);
    }),
  );
  const size = `width="${Math.ceil(emulator.cols * CELL.width + 2 * MARGIN)}" height="${shown.length * CELL.height + 2 * MARGIN}"`;
  const { background, foreground } = SCHEMES[scheme];
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} xml:space="preserve" fill="${foreground}" font-size="14" font-family="'DejaVu Sans Mono',Menlo,monospace">
<title>A terminal</title>
<rect ${size} rx="8" fill="${background}"/>
${shapes.join('\n')}
</svg>
`;
}
