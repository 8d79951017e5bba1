import type { ComponentProps } from 'preact';

const RING = 'M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16';

const PATHS = {
  menu: 'M4 7h16M4 12h16M4 17h16',
  panel: 'M4 5h16v14H4zM15 5v14',
  plus: 'M12 5v14M5 12h14',
  close: 'M6 6l12 12M18 6 6 18',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5 20 20',
  up: 'M12 19V5M6 11l6-6 6 6',
  down: 'M12 5v14M6 13l6 6 6-6',
  stop: 'M8 8h8v8H8zM11 11h2v2h-2z',
  image: 'M4 5h16v14H4zM4 16l5-5 5 5 2-2 4 4M15.5 9h.01',
  chevron: 'M9 6l6 6-6 6',
  check: 'M5 13l4 4L19 7',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  rewind: 'M4 5v5h5M4.5 10A8 8 0 1 1 5 16',
  command: 'M5 7l5 5-5 5M13 17h6',
  read: 'M6 3h8l4 4v14H6zM9 12h6M9 16h6',
  write: 'M4 20l1-5L16 4l4 4L9 19zM14 6l4 4',
  network: `${RING}M4 12h16M12 4c-4 4-4 12 0 16 4-4 4-12 0-16`,
  delegate: 'M6 4v6a4 4 0 0 0 4 4h9M15 10l4 4-4 4',
  tool: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM12 12h.01',
  shield: 'M12 3l7 3v6c0 4-3 7-7 9-4-2-7-5-7-9V6zM12 8v4M12 15.5h.01',
  pending: RING,
  active: 'M12 4a8 8 0 1 1-8 8',
  done: `${RING}M8.5 12.5l2.5 2.5 4.5-5.5`,
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

type Props = { icon: IconName; label: string } & Omit<ComponentProps<'button'>, 'icon'>;

export const IconButton = ({ icon, label, class: more = '', ...rest }: Props) => (
  <button type="button" class={`icon-button ${more}`} aria-label={label} title={label} {...rest}>
    <Icon name={icon} />
  </button>
);
