// Writes version 3 of GGUF, llama.cpp's file format: a header, typed metadata, a table of tensors, then their data.
import { writeFile } from 'node:fs/promises';

const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const FLOAT32_TENSOR = 0;

const fixed = (size, method) => (value) => {
  const bytes = Buffer.alloc(size);
  bytes[method](value);
  return bytes;
};
const u32 = fixed(4, 'writeUInt32LE');
const u64 = (value) => fixed(8, 'writeBigUInt64LE')(BigInt(value));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = {
  u32,
  string,
  i32: fixed(4, 'writeInt32LE'),
  f32: fixed(4, 'writeFloatLE'),
  bool: (value) => Buffer.of(value ? 1 : 0),
};

const padded = (bytes) =>
  bytes.length % ALIGNMENT === 0 ? bytes : Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

function typedValue(type, value) {
  const encode = ENCODERS[type];
  return Array.isArray(value)
    ? [u32(VALUE_TYPES.array), u32(VALUE_TYPES[type]), u64(value.length), ...value.map((item) => encode(item))]
    : [u32(VALUE_TYPES[type]), encode(value)];
}

/** `metadata` maps each key to `[type, value or list]`. A tensor is `{ name, shape, data }`: float32, row-major. */
export async function writeGguf(path, metadata, tensors) {
  const entries = Object.entries(metadata);
  const blocks = tensors.map(({ data }) => padded(data));
  let offset = 0;
  const table = tensors.flatMap(({ name, shape }, index) => {
    const start = offset;
    offset += blocks[index].length;
    // GGUF lists the fastest-moving dimension first.
    return [string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(FLOAT32_TENSOR), u64(start)];
  });
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(tensors.length),
    u64(entries.length),
    ...entries.flatMap(([key, [type, value]]) => [string(key), ...typedValue(type, value)]),
    ...table,
  ]);
  await writeFile(path, [padded(header), ...blocks]);
}
