import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Q4_0, Q8_0 } from '../../../src/models/local/convert/quantise.ts';

function scaleOf([low, high]) {
  const [exponent, fraction] = [(high >> 2) & 31, ((high & 3) << 8) | low];
  return (high & 128 ? -1 : 1) * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

test.each([
  ['Q8_0', Q8_0, 127, (bytes, at) => (bytes[2 + at] << 24) >> 24],
  ['Q4_0', Q4_0, 8, (bytes, at) => ((bytes[2 + (at % 16)] >> (at < 16 ? 0 : 4)) & 15) - 8],
])('%s gives each weight back to within a step', (_name, { encode }, steps, numberAt) => {
  const run = fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: 32, maxLength: 32 });
  fc.assert(
    fc.property(run, fc.constantFrom(1e-6, 1e-4, 1e-2, 1), (numbers, size) => {
      const weights = Float32Array.from(numbers, (number) => number * size);
      const bytes = encode(weights);
      const step = (Math.max(...weights.map(Math.abs)) / steps) * 1.01 + steps * 2 ** -24;
      for (const [at, weight] of weights.entries())
        expect(Math.abs(numberAt(bytes, at) * scaleOf(bytes) - weight)).toBeLessThanOrEqual(step);
    }),
  );
});
