import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from '../icon.tsx';

interface Props {
  name: 'sessions' | 'details';
  label: string;
  hasRoom: boolean;
  isOpen: boolean;
  close(): void;
  children: ComponentChildren;
}

/** A column beside the conversation, or on a narrow screen a drawer over it. */
export function Side({ name, label, hasRoom, isOpen, close, children }: Props) {
  const drawer = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => (isOpen ? drawer.current?.showModal() : drawer.current?.close()), [isOpen, hasRoom]);
  if (hasRoom)
    return (
      <aside class={`side ${name}`} aria-label={label}>
        {children}
      </aside>
    );
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the click is on the backdrop, and Escape does the same
    <dialog
      class={`drawer ${name}`}
      aria-label={label}
      ref={drawer}
      onClose={close}
      onClick={({ target }) => target === drawer.current && close()}
    >
      <div class="side">
        <IconButton class="shut" icon="close" label="Close" onClick={close} />
        {children}
      </div>
    </dialog>
  );
}
