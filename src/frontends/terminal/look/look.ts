import type { TerminalSettings } from '../../../service/client.ts';
import { createTheme, type Scheme, type Theme } from './theme.ts';
import { loadTranslator, type Translate } from './translate.ts';

export type Preferences = Required<TerminalSettings>;

type Environment = Readonly<Record<string, string | undefined>>;

/** How everything is drawn just now. */
export class Look {
  preferences: Preferences;
  theme: Theme;
  /** Takes English, and gives the user's language. */
  t: Translate = (text) => text;
  /** Nothing is folded. */
  isExpanded = false;
  /** Goes up whenever what was drawn before is out of date. */
  revision = 0;
  readonly hasColour: boolean;
  #background: Scheme;

  constructor(settings: TerminalSettings | undefined, env: Environment) {
    const language = (env.LC_ALL || env.LC_MESSAGES || env.LANG)?.startsWith('zh') ? 'zh' : 'en';
    this.preferences = {
      theme: 'auto',
      language,
      fullscreen: false,
      vim: false,
      timer: true,
      highlight: true,
      notify: 'bell',
      ...settings,
    };
    this.hasColour = !env.NO_COLOR;
    this.#background = /;(?:7|9|1[0-5])$/.test(env.COLORFGBG ?? '') ? 'light' : 'dark';
    this.theme = this.#currentTheme();
  }

  async apply(changes: TerminalSettings = {}): Promise<void> {
    this.preferences = { ...this.preferences, ...changes };
    this.t = await loadTranslator(this.preferences.language);
    this.#renew();
  }

  /** What the terminal says of itself, which the automatic theme follows. */
  setBackground(scheme: Scheme): void {
    if (scheme === this.#background) return;
    this.#background = scheme;
    this.#renew();
  }

  setExpanded(isExpanded: boolean): void {
    if (isExpanded === this.isExpanded) return;
    this.isExpanded = isExpanded;
    this.#renew();
  }

  #renew(): void {
    this.theme = this.#currentTheme();
    this.revision += 1;
  }

  #currentTheme(): Theme {
    const { theme } = this.preferences;
    return createTheme(theme === 'auto' ? this.#background : theme, this.hasColour);
  }
}
