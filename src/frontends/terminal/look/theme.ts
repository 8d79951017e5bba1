export type Scheme = 'dark' | 'light';
export type Paint = (text: string) => string;

/**
 * Colours of the 256-colour palette, which terminals agree on. All but `rule` and `band` are for text, and have a
 * contrast of at least 4.5:1 on the usual backgrounds of their scheme.
 */
export const PALETTES = {
  dark: {
    accent: 80,
    muted: 247,
    good: 114,
    bad: 210,
    warn: 179,
    code: 117,
    keyword: 176,
    literal: 215,
    onBand: 255,
    band: 237,
    rule: 240,
  },
  light: {
    accent: 24,
    muted: 241,
    good: 22,
    bad: 124,
    warn: 94,
    code: 25,
    keyword: 90,
    literal: 94,
    onBand: 233,
    band: 254,
    rule: 250,
  },
} as const;

export type Colour = Exclude<keyof (typeof PALETTES)['dark'], 'band'>;
export type Theme = Record<Colour | 'band' | 'bold' | 'italic' | 'underline' | 'strike' | 'inverse', Paint>;

/** A style goes on after another of its kind has ended inside it. */
function style(on: string, off: number): Paint {
  const [open, close] = [`\x1b[${on}m`, `\x1b[${off}m`];
  return (text) => text && open + text.replaceAll(close, open) + close;
}

export function createTheme(scheme: Scheme, hasColour: boolean): Theme {
  const colours = Object.entries(PALETTES[scheme]).map(([role, index]): [string, Paint] => [
    role,
    !hasColour ? (text) => text : role === 'band' ? style(`48;5;${index}`, 49) : style(`38;5;${index}`, 39),
  ]);
  return {
    ...(Object.fromEntries(colours) as Record<Colour | 'band', Paint>),
    bold: style('1', 22),
    italic: style('3', 23),
    underline: style('4', 24),
    inverse: style('7', 27),
    strike: style('9', 29),
  };
}
