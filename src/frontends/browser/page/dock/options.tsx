import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Choice } from '../../../../service/portable.ts';

/** A list that is worked from a text field, which keeps the focus. Spread `field` on that. */
export function useOptions(id: string, choices: readonly Choice[], pick: (choice: Choice) => void) {
  const [value, setValue] = useState<string>();
  const at = Math.max(
    0,
    choices.findIndex((choice) => choice.value === value),
  );
  const current = choices[at];
  return {
    current,
    field: current && { 'aria-controls': id, 'aria-activedescendant': `${id}-${at}` },
    list: current && <Options id={id} choices={choices} at={at} pick={pick} />,
    /** Says whether it took the key. */
    move(event: KeyboardEvent): boolean {
      const step = Number(event.key === 'ArrowDown') - Number(event.key === 'ArrowUp');
      if (!step || !current) return false;
      event.preventDefault();
      setValue(choices.at((at + step) % choices.length)?.value);
      return true;
    },
  };
}

interface Props {
  id: string;
  choices: readonly Choice[];
  at: number;
  pick(choice: Choice): void;
}

function Options({ id, choices, at, pick }: Props) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void box.current?.children[at]?.scrollIntoView({ block: 'nearest' }), [at]);
  return (
    <div class="options" id={id} role="listbox" aria-label="Choices" tabIndex={-1} ref={box}>
      {choices.map((choice, index) => (
        <button
          type="button"
          role="option"
          id={`${id}-${index}`}
          tabIndex={-1}
          aria-selected={index === at}
          onClick={() => pick(choice)}
        >
          <span>{choice.label}</span>
          <span class="muted">{choice.detail}</span>
        </button>
      ))}
    </div>
  );
}
