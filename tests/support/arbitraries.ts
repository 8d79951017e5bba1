import fc from 'fast-check';

/** Text made of the pieces that mean something to a parser. Random characters would hardly ever reach its branches. */
export const textOf = (pieces, maxLength = 12) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });

/** JSON, with the keys and values that code is apt to trip over. */
export const awkwardJson = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 0, -1, 1e308, '', 'a', '\ud800', '%', 'constructor', [], [null], {}),
    fc.array(tie('json'), { maxLength: 2 }),
    fc
      .array(fc.tuple(fc.constantFrom('a', '__proto__', 'toString', 'length', '\ud800', '%', '~/'), tie('json')))
      .map(Object.fromEntries),
  ),
})).json;
