import { freemem, totalmem } from 'node:os';

const GB = 1024 ** 3;

export interface Offer {
  name: string;
  /** On Hugging Face, as `--model` takes it. */
  source: string;
  /** An estimate, for the weights and a window of the default size. */
  memory: number;
  remark: string;
  /** Too large a download to be chosen for anyone. */
  isOptIn?: boolean;
}

/** Openly licensed models that are trained to call tools, the most able first. */
export const OFFERS: readonly Offer[] = [
  {
    name: 'qwen3.6-35b',
    source: 'unsloth/Qwen3.6-35B-A3B-GGUF:Q4_K_M',
    memory: 26 * GB,
    remark: 'The most able, and quick for its size',
    isOptIn: true,
  },
  // It fits in half of this, but machines with less are seldom quick enough for it.
  { name: 'qwen3.5-9b', source: 'unsloth/Qwen3.5-9B-GGUF:Q4_K_M', memory: 16 * GB, remark: 'Slow without a GPU' },
  { name: 'qwen3.5-4b', source: 'unsloth/Qwen3.5-4B-GGUF:Q4_K_M', memory: 5 * GB, remark: 'For an ordinary laptop' },
  { name: 'smollm3-3b', source: 'HuggingFaceTB/SmolLM3-3B', memory: 5 * GB, remark: 'Simple steps; converted here' },
  { name: 'qwen3.5-0.8b', source: 'unsloth/Qwen3.5-0.8B-GGUF:Q8_0', memory: 2 * GB, remark: 'One simple step at most' },
];

/** macOS counts its file cache as used, though it gives that up at once. */
export function availableMemory(): number {
  const available = process.platform === 'darwin' ? totalmem() * 0.7 : freemem();
  return Math.min(available, process.constrainedMemory() || Infinity);
}

/** The offered models that may be the default with that much memory, the best first. */
export function offersWithin(memory: number): Offer[] {
  return OFFERS.filter((offer) => !offer.isOptIn && offer.memory <= memory);
}
