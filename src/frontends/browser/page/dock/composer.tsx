import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CommandInfo, SessionState } from '../../../../service/http/protocol.ts';
import { type Choice, messageOf, messageTooLong } from '../../../../service/portable.ts';
import { readPicture } from '../data/draft.ts';
import { useDocumentEvent, useMedia } from '../data/hooks.ts';
import type { Session } from '../data/session.ts';
import { IconButton } from '../icon.tsx';
import { ModeSelect } from './mode.tsx';
import { useOptions } from './options.tsx';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

export function Composer({ session, state }: { session: Session; state: SessionState }) {
  const { draft } = session;
  const { text, pictures, isEmpty } = draft;
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isTouch = useMedia('(pointer: coarse)');
  const [dismissed, setDismissed] = useState('');
  const complete = ({ value }: Choice): void => {
    draft.set({ text: `${value} ` });
    field.current?.focus();
  };
  const menu = useOptions('commands', text === dismissed ? [] : completions(text, state.commands), complete);
  const isAsked = state.questions.length > 0;
  const isIdle = state.status === 'idle';

  useLayoutEffect(() => {
    if (!isAsked && !isTouch && document.activeElement === document.body) field.current?.focus();
  }, [isAsked]);
  useLayoutEffect(() => {
    if (draft.summons > 0) field.current?.focus();
  }, [draft.summons]);
  useLayoutEffect(() => {
    const element = field.current as HTMLTextAreaElement;
    element.style.height = '0';
    element.style.height = `${element.scrollHeight}px`;
  }, [text]);

  const attach = (files: FileList | null | undefined, event?: Event): void => {
    if (!files?.length) return;
    event?.preventDefault();
    const other = [...files].find(({ type }) => !IMAGE_TYPES.includes(type));
    session.fail(other ? `${other.name} is not a PNG, JPEG, GIF or WebP image.` : '');
    Promise.all([...files].filter(({ type }) => IMAGE_TYPES.includes(type)).map(readPicture)).then(
      (added) => draft.set({ pictures: [...draft.pictures, ...added] }),
      (error: unknown) => session.fail(messageOf(error)),
    );
  };
  // Wherever they land: a browser would leave the page for a file that is dropped beside the box.
  useDocumentEvent('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
  useDocumentEvent('drop', (event) => attach(event.dataTransfer?.files, event));
  useDocumentEvent('keydown', (event) => {
    if (event.key !== 'Escape' || isIdle || event.isComposing || event.defaultPrevented) return;
    // These have a use of their own for it.
    if (!(event.target as Element).closest('dialog, [role=dialog], input, select')) session.interrupt();
  });
  const onPaste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData('text/plain');
    // A spreadsheet's cells come as text and as a picture of it.
    if (!pasted) attach(event.clipboardData?.files, event);
    // The box would hang on text that no model can take.
    const tooLong = pasted && messageTooLong([pasted]);
    if (!tooLong) return;
    event.preventDefault();
    session.fail(tooLong);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || menu.move(event)) return;
    const isEnter = event.key === 'Enter' && !event.shiftKey && !isTouch;
    const { current } = menu;
    if (current && ((event.key === 'Tab' && !event.shiftKey) || (isEnter && current.value !== text))) complete(current);
    else if (isEnter) session.sendDraft({ waits: event.altKey });
    else if (event.key === 'Escape' && current) setDismissed(text);
    else return;
    event.preventDefault();
  };

  return (
    <form class="composer" onSubmit={(event) => event.preventDefault()}>
      {menu.list}
      {pictures.length > 0 && (
        <ul class="thumbnails">
          {pictures.map((picture) => (
            <li>
              <img src={picture.url} alt={picture.name} />
              <IconButton
                icon="close"
                label={`Remove ${picture.name}`}
                onClick={() => draft.set({ pictures: pictures.filter((other) => other !== picture) })}
              />
            </li>
          ))}
        </ul>
      )}
      <textarea
        id="message"
        ref={field}
        rows={1}
        aria-label="Message"
        aria-autocomplete="list"
        placeholder={isIdle ? 'Ask for anything' : 'Steer the agent as it works'}
        value={text}
        onInput={({ currentTarget }) => draft.set({ text: currentTarget.value })}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        {...menu.field}
      />
      <div class="composer-bar">
        <input
          type="file"
          hidden
          multiple
          accept={IMAGE_TYPES.join()}
          ref={picker}
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
            currentTarget.value = '';
          }}
        />
        <IconButton icon="image" label="Attach images" onClick={() => picker.current?.click()} />
        <ModeSelect session={session} mode={state.mode} />
        <button type="button" class="chip" title="Change the model" onClick={() => session.run({ command: '/model' })}>
          <span class="unseen">Model: </span>
          {state.model}
        </button>
        <span class="spacer" />
        {!isIdle && <IconButton class="round" icon="stop" label="Stop" onClick={() => session.interrupt()} />}
        {(isIdle || !isEmpty) && (
          <IconButton
            class="round primary"
            icon="up"
            label="Send"
            disabled={isEmpty}
            onClick={() => session.sendDraft({ waits: false })}
          />
        )}
      </div>
    </form>
  );
}

/** The whole name first, then those that start with it, then those that have it. */
function completions(text: string, commands: CommandInfo[]): Choice[] {
  const [, typed] = /^\/(\S*)$/.exec(text) ?? [];
  if (typed === undefined) return [];
  const rank = ({ name }: CommandInfo): number => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2);
  return commands
    .filter(({ name }) => name.includes(typed))
    .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name))
    .map(({ name, description, argumentHint = '' }) => ({
      value: `/${name}`,
      label: `/${name} ${argumentHint}`,
      detail: description,
    }));
}
