import type { ComponentChildren } from 'preact';

/** A box that may overflow, and that the keyboard can therefore reach. */
export const Scroller = ({ label, children }: { label: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/useSemanticElements: Safari can't scroll it by key otherwise
  <div class="scroller" role="group" aria-label={label} tabIndex={0}>
    {children}
  </div>
);
