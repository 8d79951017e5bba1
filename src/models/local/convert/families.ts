import { own } from '../../../util/index.ts';
import type { Metadata } from './gguf.ts';
import keepCalls from './keep-calls.jinja';

/** A checkpoint's `config.json`. */
export interface Config {
  model_type: string;
  vocab_size: number;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  max_position_embeddings: number;
  rms_norm_eps: number;
  rope_theta: number;
  bos_token_id: number;
  eos_token_id: number;
}

export interface Family {
  /** The family's names in llama.cpp. */
  architecture: string;
  pretokenizer: string;
  /** Four bits run nearly twice as fast as eight, but are too few for the smallest models. */
  quantisation: 'Q4_0' | 'Q8_0';
  /** Put before the maker's chat template. */
  prologue?: string;
}

/** By `model_type`. Only what has been run is listed: a wrong guess here gives a model that talks nonsense. */
const FAMILIES: Record<string, Family & { vocabulary: number }> = {
  smollm3: {
    architecture: 'smollm3',
    pretokenizer: 'llama-bpe',
    vocabulary: 128_256,
    quantisation: 'Q4_0',
    prologue: keepCalls,
  },
  llama: { architecture: 'llama', pretokenizer: 'smollm', vocabulary: 49_152, quantisation: 'Q8_0' },
};

export function familyOf({ model_type, vocab_size }: Config): Family | undefined {
  const family = own(FAMILIES, model_type);
  return family?.vocabulary === vocab_size ? family : undefined;
}

export function dimensionsOf({ architecture }: Family, config: Config): Metadata {
  const dimensions: Metadata = {
    block_count: ['u32', config.num_hidden_layers],
    context_length: ['u32', config.max_position_embeddings],
    embedding_length: ['u32', config.hidden_size],
    feed_forward_length: ['u32', config.intermediate_size],
    'attention.head_count': ['u32', config.num_attention_heads],
    'attention.head_count_kv': ['u32', config.num_key_value_heads],
    'attention.layer_norm_rms_epsilon': ['f32', config.rms_norm_eps],
    'rope.freq_base': ['f32', config.rope_theta],
  };
  return Object.fromEntries(Object.entries(dimensions).map(([key, value]) => [`${architecture}.${key}`, value]));
}
