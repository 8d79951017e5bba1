import { type FileHandle, open } from 'node:fs/promises';
import { isObject, tryParseJson } from '../../../util/index.ts';

const MAX_INDEX_BYTES = 100 * 1024 ** 2;
const BYTES_EACH = 2;

/** A matrix of bfloat16 on disk, row after row. A vector is one row. */
export interface Weights {
  name: string;
  shape: number[];
  path: string;
  offset: number;
}

/** Lists the tensors of a safetensors file without reading them. */
export async function listWeights(path: string): Promise<Weights[]> {
  const index = await withFile(path, async (file) => {
    const length = Number((await readAt(file, 0, 8)).readBigUInt64LE());
    if (length > MAX_INDEX_BYTES) throw new Error(`${path} is not a safetensors file.`);
    return { start: 8 + length, entries: tryParseJson((await readAt(file, 8, length)).toString()) };
  });
  if (!isObject(index.entries)) throw new Error(`${path} is not a safetensors file.`);
  return Object.entries(index.entries).flatMap(([name, entry]) => {
    if (name === '__metadata__') return [];
    const { dtype, shape, data_offsets } = entry as { dtype: string; shape: number[]; data_offsets: [number, number] };
    if (dtype !== 'BF16') throw new Error(`The tensor ${name} is ${dtype}, and only BF16 can be converted.`);
    return { name, shape, path, offset: index.start + data_offsets[0] };
  });
}

export async function readRows({ path, offset, shape }: Weights, first: number, count: number): Promise<Float32Array> {
  const rowBytes = (shape.at(-1) ?? 0) * BYTES_EACH;
  const bytes = await withFile(path, (file) => readAt(file, offset + first * rowBytes, count * rowBytes));
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / BYTES_EACH);
  // A bfloat16 is the upper half of a float32.
  const bits = new Uint32Array(halves.length);
  for (let at = 0; at < halves.length; at += 1) bits[at] = (halves[at] as number) << 16;
  return new Float32Array(bits.buffer);
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(length), 0, length, position);
  if (bytesRead < length) throw new Error('A file of weights is cut short.');
  return buffer;
}

async function withFile<T>(path: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path);
  return use(file).finally(() => file.close());
}
