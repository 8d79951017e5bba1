/** The first of each name. */
export function distinct<T extends { name: string }>(items: readonly T[]): T[] {
  const names = new Set<string>();
  return items.filter(({ name }) => !names.has(name) && names.add(name));
}
