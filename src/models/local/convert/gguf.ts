// Version 3 of GGUF, llama.cpp's file format: typed metadata, a table of tensors, then their data.

const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 } as const;
const TENSOR_TYPES = { f32: 0, q8: 8 } as const;
/** Q8_0 keeps each run of 32 weights as a float16 scale and 32 signed bytes. */
const BLOCK = { weights: 32, bytes: 34 };

type Scalar = number | boolean | string;
type ScalarType = Exclude<keyof typeof VALUE_TYPES, 'array'>;
export type Metadata = Record<string, [type: ScalarType, value: Scalar | Scalar[]]>;

export interface Tensor {
  name: string;
  /** The slowest-moving dimension first. */
  shape: number[];
}

const typeOf = ({ shape }: Tensor): keyof typeof TENSOR_TYPES =>
  shape.length > 1 && (shape.at(-1) ?? 0) % BLOCK.weights === 0 ? 'q8' : 'f32';

export function sizeOf(tensor: Tensor): number {
  const count = tensor.shape.reduce((product, length) => product * length, 1);
  return typeOf(tensor) === 'q8' ? (count / BLOCK.weights) * BLOCK.bytes : count * 4;
}

/** What must follow `size` bytes so that the next part is aligned. */
export const paddingAfter = (size: number): Buffer => Buffer.alloc((ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT);

export function header(metadata: Metadata, tensors: readonly Tensor[]): Buffer {
  const entries = Object.entries(metadata).flatMap(([key, [type, value]]) => [
    encode('string', key),
    ...(Array.isArray(value) ? [encode('u32', VALUE_TYPES.array)] : []),
    encode('u32', VALUE_TYPES[type]),
    Array.isArray(value)
      ? Buffer.concat([u64(value.length), ...value.map((item) => encode(type, item))])
      : encode(type, value),
  ]);
  let offset = 0;
  const table = tensors.flatMap((tensor) => {
    const { name, shape } = tensor;
    const start = offset;
    offset += sizeOf(tensor) + paddingAfter(sizeOf(tensor)).length;
    const dimensions = [encode('u32', shape.length), ...shape.toReversed().map(u64)];
    return [encode('string', name), ...dimensions, encode('u32', TENSOR_TYPES[typeOf(tensor)]), u64(start)];
  });
  const counts = [u64(tensors.length), u64(Object.keys(metadata).length)];
  const bytes = Buffer.concat([Buffer.from('GGUF'), encode('u32', 3), ...counts, ...entries, ...table]);
  return Buffer.concat([bytes, paddingAfter(bytes.length)]);
}

/** Whole rows of a tensor as they are stored. */
export function encodeRows(tensor: Tensor, values: Float32Array): Uint8Array {
  if (typeOf(tensor) === 'f32') return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const out = new Int8Array((values.length / BLOCK.weights) * BLOCK.bytes);
  for (let from = 0, to = 0; from < values.length; from += BLOCK.weights, to += BLOCK.bytes) {
    let largest = 0;
    for (let at = 0; at < BLOCK.weights; at += 1) largest = Math.max(largest, Math.abs(values[from + at] as number));
    const scale = toFloat16(largest / 127);
    out[to] = scale;
    out[to + 1] = scale >> 8;
    const inverse = largest === 0 ? 0 : 127 / largest;
    // Made positive first, so that cutting off the fraction rounds.
    for (let at = 0; at < BLOCK.weights; at += 1)
      out[to + 2 + at] = (((values[from + at] as number) * inverse + 128.5) | 0) - 128;
  }
  return new Uint8Array(out.buffer);
}

/** For a value that is not negative, and within range. */
function toFloat16(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}

function encode(type: ScalarType, value: Scalar): Buffer {
  if (type === 'string') return Buffer.concat([u64(Buffer.byteLength(String(value))), Buffer.from(String(value))]);
  if (type === 'bool') return Buffer.of(Number(value));
  const bytes = Buffer.alloc(4);
  bytes[type === 'f32' ? 'writeFloatLE' : type === 'i32' ? 'writeInt32LE' : 'writeUInt32LE'](Number(value));
  return bytes;
}

function u64(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}
