import type { TerminalSettings } from '../../service/client.ts';
import type { Message } from '../../service/message.ts';
import type { Outbox } from '../../service/outbox.ts';
import type { Conversation } from './conversation.ts';
import type { Dialogs } from './dialogs/dialogs.ts';
import type { Composer } from './input/composer.ts';
import type { Draft } from './input/draft.ts';
import type { History } from './input/history.ts';
import type { Look } from './look/look.ts';
import type { Display } from './screen/display.ts';

/** The app as its keys, its commands and its dock see it. */
export interface AppParts {
  readonly composer: Composer;
  readonly conversation: Conversation | undefined;
  readonly dialogs: Dialogs;
  readonly display: Display;
  readonly draft: Draft;
  readonly history: History;
  readonly keymap: { readonly isHelpShown: boolean; readonly isAboutToQuit: boolean };
  readonly look: Look;
  readonly outbox: Outbox;
  readonly isBusy: boolean;
  readonly isStoppable: boolean;
  readonly isVisiting: boolean;
  send(message: Message, how: { waits: boolean }): void;
  setExpanded(isExpanded: boolean): Promise<void>;
  setPreferences(changes?: TerminalSettings): Promise<void>;
  warn(text: string): void;
  refresh(): void;
  quit(): void;
}
