import type { InputOptions } from '../../../service/client.ts';
import { isKey } from '../input/keys.ts';
import { clip } from '../look/layout.ts';
import type { Answer, Dialog } from './dialog.ts';
import { Field } from './field.ts';
import { titleRows } from './picker.ts';

export function textPrompt(title: string, options: InputOptions, answer: Answer<string>): Dialog {
  const field = new Field(options);
  return {
    handleInput(data) {
      if (isKey(data, 'enter')) answer(field.value);
      else if (isKey(data, 'escape', 'ctrl+c')) answer(undefined);
      else field.handleInput(data);
      return true;
    },
    render: ({ width, height, isFocused }, look) => [
      ...titleRows(title, width, Math.max(1, height - 2), look),
      look.theme.accent('› ') + field.render(width - 2, isFocused),
      look.theme.muted(clip(`  ${look.t('enter confirms · esc cancels')}`, width)),
    ],
  };
}
