import { ScrollView } from '@earendil-works/pi-tui/dist/components/scroll-view.js';
import { VStack } from '@earendil-works/pi-tui/dist/components/v-stack.js';
import type { Terminal } from '@earendil-works/pi-tui/dist/terminal.js';
import { TuiAltScreen } from '@earendil-works/pi-tui/dist/tui-alt-screen.js';
import { copyToClipboard } from '../input/clipboard.ts';
import type { Look } from '../look/look.ts';
import { TranscriptDocument } from '../transcript/document.ts';
import type { Page } from './page.ts';
import { usePagedIndex } from './search-index.ts';

/** The whole transcript on the alternate screen, with search, the mouse wheel and selection. */
export function createFullscreen(terminal: Terminal, { transcript, dock }: Page, look: Look): TuiAltScreen {
  const document = new TranscriptDocument(transcript, look);
  const screen = new TuiAltScreen(terminal, true, undefined, {
    wheelScrollLines: 3,
    searchMatchStyle: (text) => look.theme.underline(look.theme.warn(text)),
    searchCurrentMatchStyle: (text) => look.theme.inverse(look.theme.warn(text)),
    scrollToEndIndicator: () => look.theme.inverse(` ↓ ${look.t('latest')} `),
    copySelection: async (text) => {
      await copyToClipboard(document.withoutForcedBreaks(text), terminal);
      return true;
    },
  });
  usePagedIndex(screen);
  const invalidate = (): void => {};
  const scroll = new ScrollView(
    { render: (width) => document.render(width), invalidate },
    { follow: 'end', primary: true, scrollbar: 'hidden' },
  );
  screen.setLayoutRoot(
    new VStack([
      { component: scroll, basis: 0, grow: 1 },
      { component: { render: (width) => dock.render(width, terminal.rows), invalidate }, basis: 'auto', shrink: 0 },
    ]),
  );
  return screen;
}
