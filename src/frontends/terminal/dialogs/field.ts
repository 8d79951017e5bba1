import { Input } from '@earendil-works/pi-tui/dist/components/input.js';
import { CURSOR_MARKER } from '@earendil-works/pi-tui/dist/tui.js';
import { sanitize } from '../../../util/index.ts';
import { pastedBy, typedBy } from '../input/keys.ts';

/** One line to type in. */
export class Field {
  readonly #input = new Input({ prompt: '' });
  readonly #isSecret: boolean;

  constructor({ initial = '', secret = false } = {}) {
    this.#isSecret = secret;
    this.#paste(initial);
  }

  get value(): string {
    return this.#input.getValue();
  }

  handleInput(data: string): void {
    const pasted = pastedBy(data);
    if (pasted === undefined) this.#input.handleInput(typedBy(data) ?? data);
    else this.#paste(pasted);
  }

  render(width: number, isFocused: boolean): string {
    if (this.#isSecret) return '•'.repeat(Math.min(this.value.length, width - 1)) + (isFocused ? CURSOR_MARKER : '');
    this.#input.focused = isFocused;
    return (this.#input.render(Math.max(2, width))[0] ?? '').trimEnd();
  }

  #paste(text: string): void {
    this.#input.handleInput(`\x1b[200~${sanitize(text.replace(/[\r\n]+/g, ' ')).trim()}\x1b[201~`);
  }
}
