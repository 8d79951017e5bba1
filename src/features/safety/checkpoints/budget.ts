// What a snapshot leaves out when the project's files are more than the store can hold.
import { formatBytes } from '../../../util/index.ts';
import { type Listing, ProjectTooLarge } from './listing.ts';

/** In an ignored folder with no more large files than this, each is weighed by itself, and the rest stay writable. */
const FEW_LARGE = 32;

interface Sizes {
  /** What a copy of the path would take. */
  of(path: string): number;
  largeAbove: number;
  budget: number;
}

/** The large files and the ignored folders that don't fit. The source comes first, and then the smallest. */
export function overBudget({ paths, ignored }: Listing, { of, largeAbove, budget }: Sizes): string[] {
  const sum = (some: readonly string[]): number => some.reduce((total, path) => total + of(path), 0);
  const isLarge = (path: string): boolean => of(path) > largeAbove;
  const alone = (path: string): [string, number] => [path, of(path)];

  let room = budget - sum(paths.filter((path) => !isLarge(path)));
  if (room < 0) throw new ProjectTooLarge(`the project's files take over ${formatBytes(budget)}`);
  const units = [
    ...paths.filter(isLarge).map(alone),
    ...[...ignored].flatMap(([root, under]): [string, number][] => {
      const large = under.filter(isLarge);
      if (large.length > FEW_LARGE) return [[root, sum(under)]];
      return [...(isLarge(root) ? [] : [[root, sum(under) - sum(large)] as [string, number]]), ...large.map(alone)];
    }),
  ];
  return units
    .sort((a, b) => a[1] - b[1])
    .flatMap(([path, size]) => {
      room -= size;
      return room < 0 ? path : [];
    });
}
