// Turns a SmolLM2 checkpoint into GGUF. conda-forge's llama.cpp has no converter, and this one needs no Python.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeGguf } from './gguf.ts';

export const CHECKPOINT_FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];

const TENSOR_NAMES = {
  embed_tokens: 'token_embd',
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
const TOKEN_TYPES = { normal: 1, control: 3 };

export async function convert(folder, path) {
  const json = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const config = json('config.json');
  const tensors = readSafetensors(join(folder, 'model.safetensors')).map((tensor) => forLlamaCpp(tensor, config));
  await writeGguf(path, { ...architecture(config), ...vocabulary(json('tokenizer.json'), config) }, tensors);
}

function readSafetensors(path) {
  const file = readFileSync(path);
  const dataStart = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(file.toString('utf8', 8, dataStart));
  return Object.entries(index).map(
    ([
      name,
      {
        dtype,
        shape,
        data_offsets: [from, to],
      },
    ]) => {
      return { name, dtype, shape, data: file.subarray(dataStart + from, dataStart + to) };
    },
  );
}

function forLlamaCpp({ name: source, dtype, shape, data }, config) {
  const [, layer, part] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(source) ?? [];
  if (!TENSOR_NAMES[part] || dtype !== 'BF16') throw new Error(`Can't convert the ${dtype} tensor ${source}.`);
  const name = `${layer ? `blk.${layer}.` : ''}${TENSOR_NAMES[part]}.weight`;
  const heads = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads }[part];
  return { name, shape, data: widened(heads ? interleaved(data, shape[0], heads) : data) };
}

/** A bfloat16 is the upper half of a float32, which conda-forge's CPU build runs about four times as fast. */
function widened(data) {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) {
    wide[at * 2 + 2] = data[at];
    wide[at * 2 + 3] = data[at + 1];
  }
  return wide;
}

/** The checkpoint's rotary embedding pairs the two halves of each head; llama.cpp's pairs neighbouring rows. */
function interleaved(data, rows, heads) {
  const rowBytes = data.length / rows;
  const headRows = rows / heads;
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const inHead = row % headRows;
      const source = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headRows / 2);
      return data.subarray(source * rowBytes, (source + 1) * rowBytes);
    }),
  );
}

const architecture = (config) => ({
  'general.architecture': ['string', 'llama'],
  'llama.block_count': ['u32', config.num_hidden_layers],
  'llama.context_length': ['u32', config.max_position_embeddings],
  'llama.embedding_length': ['u32', config.hidden_size],
  'llama.feed_forward_length': ['u32', config.intermediate_size],
  'llama.attention.head_count': ['u32', config.num_attention_heads],
  'llama.attention.head_count_kv': ['u32', config.num_key_value_heads],
  'llama.attention.layer_norm_rms_epsilon': ['f32', config.rms_norm_eps],
  'llama.rope.freq_base': ['f32', config.rope_theta],
});

function vocabulary({ model, added_tokens: added }, config) {
  const tokens = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const special = new Set(added.filter((token) => token.special).map((token) => token.id));
  return {
    'tokenizer.ggml.model': ['string', 'gpt2'],
    'tokenizer.ggml.pre': ['string', 'smollm'],
    'tokenizer.ggml.tokens': ['string', tokens],
    'tokenizer.ggml.token_type': ['i32', tokens.map((_, id) => TOKEN_TYPES[special.has(id) ? 'control' : 'normal'])],
    'tokenizer.ggml.merges': ['string', model.merges.map((merge) => [merge].flat().join(' '))],
    'tokenizer.ggml.bos_token_id': ['u32', config.bos_token_id],
    'tokenizer.ggml.eos_token_id': ['u32', config.eos_token_id],
    'tokenizer.ggml.add_bos_token': ['bool', false],
  };
}
