import { isKey } from '../input/keys.ts';
import { clip } from '../look/layout.ts';
import type { Answer, Dialog } from './dialog.ts';

/** Stands for work that the user can give up on. */
export function waitNotice(title: string, answer: Answer<void>): Dialog {
  return {
    handleInput(data) {
      if (isKey(data, 'escape', 'ctrl+c')) answer(undefined);
      return true;
    },
    render: ({ width }, { theme, t }) => [clip(`${theme.bold(t(title))} ${theme.muted(t('esc cancels'))}`, width)],
  };
}
