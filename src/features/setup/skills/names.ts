export const MAX_DESCRIPTION = 1024;

/** A name as it can follow a slash. The first test spares most starts the compiling of Unicode's tables. */
export const asTypable = (name: string): string =>
  /^[\w.:-]+$/.test(name) ? name : name.normalize().replace(/[^\p{L}\p{M}\p{N}_.:-]+/gu, '-');
