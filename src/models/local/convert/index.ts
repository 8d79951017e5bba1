// Turns a maker's own checkpoint into GGUF, for hubs and mirrors that hold no GGUF of it.

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Config, dimensionsOf, type Family } from './families.ts';
import { header, type Metadata, paddingAfter, sizeOf, type Tensor } from './gguf.ts';
import { F32, Q4_0, Q8_0 } from './quantise.ts';
import { listWeights, readRows, type Weights } from './safetensors.ts';

/** Memory stays flat, and the screen alive, since only about this many weights are in hand at once. */
const WEIGHTS_AT_ONCE = 2 ** 21;

const TENSOR_NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  lm_head: 'output',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};
const TOKEN_TYPES = { normal: 1, control: 3, added: 4 };

export interface Checkpoint {
  /** Holds the tokenizer's files and the weights. */
  folder: string;
  weightFiles: string[];
  config: Config;
  family: Family;
}

interface Tokenizer {
  model: { vocab: Record<string, number>; merges: (string | string[])[] };
  added_tokens: { id: number; content: string; special: boolean }[];
}

export async function convert(
  { folder, weightFiles, config, family }: Checkpoint,
  target: string,
  { signal, onProgress }: { signal: AbortSignal; onProgress(done: number, total: number): void },
): Promise<void> {
  const weights = (await Promise.all(weightFiles.map((name) => listWeights(join(folder, name))))).flat();
  const tensors = weights.map((source) => {
    const name = tensorName(source);
    // The vocabulary's tensors suffer most from coarse weights.
    const isCoarse = family.quantisation === 'Q4_0' && name.startsWith('blk.');
    return { name, shape: source.shape, source, encoding: source.shape.length === 1 ? F32 : isCoarse ? Q4_0 : Q8_0 };
  });
  const total = tensors.reduce((sum, tensor) => sum + sizeOf(tensor), 0);
  const metadata: Metadata = {
    'general.architecture': ['string', family.architecture],
    ...dimensionsOf(family, config),
    ...vocabularyOf(JSON.parse(await readFile(join(folder, 'tokenizer.json'), 'utf8')), config),
    'tokenizer.ggml.pre': ['string', family.pretokenizer],
    'tokenizer.chat_template': ['string', (family.prologue ?? '') + (await templateIn(folder))],
  };

  async function* pieces(): AsyncGenerator<Uint8Array> {
    yield header(metadata, tensors);
    let done = 0;
    for (const tensor of tensors) {
      for await (const rows of rowsOf(tensor, tensor.source, config)) {
        const bytes = tensor.encoding.encode(rows);
        done += bytes.length;
        onProgress(done, total);
        yield bytes;
      }
      yield paddingAfter(sizeOf(tensor));
    }
  }
  await writeFile(target, pieces(), { signal });
}

async function templateIn(folder: string): Promise<string> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8');
  return read('chat_template.jinja').catch(
    async () => JSON.parse(await read('tokenizer_config.json')).chat_template ?? '',
  );
}

function tensorName({ name }: Weights): string {
  const [, layer, part = ''] = /^(?:model\.)?(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(name) ?? [];
  if (!Object.hasOwn(TENSOR_NAMES, part)) throw new Error(`The tensor ${name} is of an unknown kind.`);
  return `${layer ? `blk.${layer}.` : ''}${TENSOR_NAMES[part]}.weight`;
}

async function* rowsOf({ name, shape }: Tensor, source: Weights, config: Config): AsyncGenerator<Float32Array> {
  const [rows = 1, width = 1] = shape.length > 1 ? shape : [1, ...shape];
  const isRotated = /\.attn_[qk]\./.test(name);
  const step = isRotated ? config.hidden_size / config.num_attention_heads : Math.ceil(WEIGHTS_AT_ONCE / width);
  for (let first = 0; first < rows; first += step) {
    const values = await readRows(source, first, Math.min(step, rows - first));
    yield isRotated ? interleaved(values, width) : values;
  }
}

/** The checkpoint's rotary embedding pairs the two halves of a head; llama.cpp's pairs neighbouring rows. */
function interleaved(head: Float32Array, width: number): Float32Array {
  const rows = head.length / width;
  const out = new Float32Array(head.length);
  for (let row = 0; row < rows; row += 1) {
    const source = Math.floor(row / 2) + (row % 2) * (rows / 2);
    out.set(head.subarray(source * width, (source + 1) * width), row * width);
  }
  return out;
}

function vocabularyOf({ model, added_tokens }: Tokenizer, config: Config): Metadata {
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[unused ${id}]`);
  const types = tokens.map(() => TOKEN_TYPES.normal);
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  for (const { id, content, special } of added_tokens) {
    tokens[id] = content;
    types[id] = special ? TOKEN_TYPES.control : TOKEN_TYPES.added;
  }
  return {
    'tokenizer.ggml.model': ['string', 'gpt2'],
    'tokenizer.ggml.tokens': ['string', tokens],
    'tokenizer.ggml.token_type': ['i32', types],
    'tokenizer.ggml.merges': ['string', model.merges.map((merge) => [merge].flat().join(' '))],
    'tokenizer.ggml.bos_token_id': ['u32', config.bos_token_id],
    'tokenizer.ggml.eos_token_id': ['u32', config.eos_token_id],
    'tokenizer.ggml.add_bos_token': ['bool', false],
  };
}
