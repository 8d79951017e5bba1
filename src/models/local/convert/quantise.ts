// GGML's tensor types. The two small ones keep each run of 32 weights as a float16 scale and whole numbers.

const RUN = 32;

export interface Encoding {
  /** The encoding's number in GGUF. */
  id: number;
  bytesPerWeight: number;
  /** Takes whole rows. */
  encode(values: Float32Array): Uint8Array;
}

export const F32: Encoding = {
  id: 0,
  bytesPerWeight: 4,
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
};

// Values are made positive before their fraction is cut off, which rounds them.

export const Q8_0 = inRuns(8, RUN, 127, (values, from, inverse, out, to) => {
  for (let at = 0; at < RUN; at += 1) out[to + at] = (((values[from + at] as number) * inverse + 128.5) | 0) - 128;
});

export const Q4_0 = inRuns(2, RUN / 2, -8, (values, from, inverse, out, to) => {
  for (let at = 0; at < RUN / 2; at += 1) {
    const low = Math.min(15, ((values[from + at] as number) * inverse + 8.5) | 0);
    const high = Math.min(15, ((values[from + at + RUN / 2] as number) * inverse + 8.5) | 0);
    out[to + at] = low | (high << 4);
  }
});

type Packer = (values: Float32Array, from: number, inverse: number, out: Uint8Array, to: number) => void;

/** The weight of a run that is furthest from zero becomes the number `extreme`. */
function inRuns(id: number, packedBytes: number, extreme: number, pack: Packer): Encoding {
  const runBytes = 2 + packedBytes;
  function encode(values: Float32Array): Uint8Array {
    const out = new Uint8Array((values.length / RUN) * runBytes);
    for (let from = 0, to = 0; from < values.length; from += RUN, to += runBytes) {
      let [least, most] = [0, 0];
      for (let at = from; at < from + RUN; at += 1) {
        const value = values[at] as number;
        if (value < least) least = value;
        if (value > most) most = value;
      }
      const scale = (most > -least ? most : least) / extreme;
      const half = toFloat16(scale);
      out[to] = half;
      out[to + 1] = half >> 8;
      pack(values, from, scale === 0 ? 0 : 1 / scale, out, to + 2);
    }
    return out;
  }
  return { id, bytesPerWeight: runBytes / RUN, encode };
}

/** The bits of a half-precision float. `value` must be within that type's range. */
function toFloat16(value: number): number {
  const size = Math.abs(value) * 2 ** 24;
  const shift = Math.max(0, 21 - Math.clz32(Math.min(size, 2 ** 31)));
  return (value < 0 ? 0x8000 : 0) | ((shift << 10) + Math.round(size / (1 << shift)));
}
