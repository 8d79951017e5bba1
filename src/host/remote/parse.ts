import type { FolderEntry, PathStatus } from '../../core/host.ts';

const KINDS: Record<number, PathStatus['kind']> = { 4: 'folder', 8: 'file', 10: 'link' };

export interface Described {
  status: PathStatus;
  /** How its record starts, for as long as it is unchanged. */
  stamp: string;
}

/** What the agent's `describe` prints, by path. A name may hold a line break, but never two slashes together. */
export function parseStatuses(printed: string): Map<string, Described> {
  const statuses = new Map<string, Described>();
  for (const record of printed.slice('//'.length, -1).split('\n//')) {
    const [mode = '', size, inode, links, changed, born, ...name] = record.split(' ');
    const bits = Number.parseInt(mode, 16);
    const milliseconds = (seconds: string | undefined): number => Math.round(Number(seconds) * 1000) || 0;
    const status: PathStatus = {
      kind: KINDS[bits >> 12] ?? 'special',
      size: Number(size),
      mode: bits & 0o7777,
      inode: Number(inode),
      changedAt: milliseconds(changed),
      bornAt: milliseconds(born),
    };
    statuses.set(name.join(' '), { status, stamp: `//${[mode, size, inode, links, changed].join(' ')} ` });
  }
  statuses.delete('');
  return statuses;
}

/** What the agent's `list` prints. */
export function parseEntries(printed: string): FolderEntry[] {
  return printed
    .split('\0')
    .slice(0, -1)
    .map((entry) => {
      const [kind, name = ''] = entry.split('/');
      return { name, kind: kind as FolderEntry['kind'] };
    })
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
