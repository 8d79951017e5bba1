// Unrelated texts have a cosine near 0 with some models and near 0.7 with others, so no one threshold suits them all.
import type { Embedder } from '../embedder.ts';

/** A model that can't tell these texts apart, as one for another language, must still be able to match. */
const MAX_BASELINE = 0.8;

/** No question has to do with any passage. */
const QUESTIONS = [
  'how long should rice be soaked',
  'why does the build fail on the second run',
  'who painted the ceiling of the chapel',
  'when is the rent due',
];
const PASSAGES = [
  'Glaciers\nIce that slides downhill grinds the rock beneath it and leaves a wide valley.',
  'Offside\nThe referee stops play when a forward stands behind the last defender.',
  'Fonts\nHeadings are set in a bold serif, and captions in small italics.',
  'Vaccines\nA second dose is given after six weeks, unless the child has a fever.',
];

/** The cosine that the model gives a question and a passage that have nothing in common. */
export async function measureBaseline(embedder: Embedder, signal: AbortSignal): Promise<number> {
  const questions = await embedder.embed(QUESTIONS, 'query', signal);
  const passages = await embedder.embed(PASSAGES, 'passage', signal);
  const cosines = questions.flatMap((question) => passages.map((passage) => cosine(question, passage)));
  const mean = cosines.reduce((sum, value) => sum + value, 0) / cosines.length;
  return Math.max(0, Math.min(MAX_BASELINE, mean));
}

const dot = (a: Float32Array, b: Float32Array): number => a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);

const cosine = (a: Float32Array, b: Float32Array): number => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
