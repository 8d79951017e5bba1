// Version 3 of GGUF, llama.cpp's file format: typed metadata, a table of tensors, then their data.
import type { Encoding } from './quantise.ts';

const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 } as const;

type Scalar = number | boolean | string;
type ScalarType = Exclude<keyof typeof VALUE_TYPES, 'array'>;
export type Metadata = Record<string, [type: ScalarType, value: Scalar | Scalar[]]>;

export interface Tensor {
  name: string;
  /** The slowest-moving dimension first. */
  shape: number[];
  encoding: Encoding;
}

export const sizeOf = ({ shape, encoding }: Tensor): number =>
  shape.reduce((product, length) => product * length, encoding.bytesPerWeight);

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
    const { name, shape, encoding } = tensor;
    const start = offset;
    offset += sizeOf(tensor) + paddingAfter(sizeOf(tensor)).length;
    const dimensions = [encode('u32', shape.length), ...shape.toReversed().map(u64)];
    return [encode('string', name), ...dimensions, encode('u32', encoding.id), u64(start)];
  });
  const counts = [u64(tensors.length), u64(Object.keys(metadata).length)];
  const bytes = Buffer.concat([Buffer.from('GGUF'), encode('u32', 3), ...counts, ...entries, ...table]);
  return Buffer.concat([bytes, paddingAfter(bytes.length)]);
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
