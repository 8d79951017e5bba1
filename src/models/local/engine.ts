import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import {
  type DeltaListener,
  ModelError,
  type ModelRequest,
  type Reply,
  type ToolDeclaration,
} from '../../core/model.ts';
import { formatBytes, messageOf, oneAtATime, oneLine, type Schema } from '../../util/index.ts';
import { toCall } from '../protocol.ts';
import { grammarSchema } from './grammar-schema.ts';
import { toHistory, toParts } from './history.ts';
import type { Chat, Functions, Llama, LlamaLibrary, LoadedModel, Sequence, Wrapper } from './llama.ts';
import { isLooping } from './looping.ts';
import { availableMemory } from './offers.ts';

const MIN_WINDOW = 2048;
/** A request that leaves less than this for its reply is too long. */
const MIN_REPLY_TOKENS = 128;
/** A model with recurrent layers can go back only to a saved state, and each takes tens of megabytes. */
const MAX_CHECKPOINTS = 4;
const SLICE = { least: 32, most: 2048, ms: 500 };
/** Low, since code must be copied exactly. The library's penalty on repeats is off for the same reason. */
const SAMPLING = { temperature: 0.2, topP: 0.9, repeatPenalty: false };
/** Thought is slow on a laptop, so a model that can do without it does. */
const WRAPPER_SETTINGS = {
  qwen: { thoughts: 'discourage', keepOnlyLastThought: false, _flatFunctionResultString: true },
  gemma4: { reasoning: false },
  harmony: { reasoningEffort: 'low' },
};

export interface LoadOptions {
  path: string;
  /** The most that is wanted. Memory and the model's training may allow less. */
  window: number;
  signal: AbortSignal;
}

/** One model in memory, with one context. A request reuses the prefix that it shares with the last. */
export class Engine {
  readonly window: number;
  readonly #llama: Llama;
  readonly #model: LoadedModel;
  readonly #sequence: Sequence;
  readonly #wrapper: Wrapper;
  readonly #chat: Chat;
  readonly #inTurn = oneAtATime();
  /** The tools of the current request. */
  #tools: readonly ToolDeclaration[] = [];

  static async load(library: LlamaLibrary, { path, window, signal }: LoadOptions): Promise<Engine> {
    const { size } = statSync(path);
    let complaint = '';
    const logger = (_level: string, text: string): void => {
      complaint ||= text;
    };
    const llama = await library.getLlama({
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      logLevel: 'error',
      logger,
    });
    try {
      const model = await llama.loadModel({ modelPath: path, loadSignal: signal });
      const max = Math.min(window, model.trainContextSize);
      const context = await model.createContext({
        contextSize: { min: Math.min(MIN_WINDOW, max), max },
        // The library's own choice is at least four, which on fewer cores wait for each other.
        threads: Math.min(llama.cpuMathCores, availableParallelism()),
        createSignal: signal,
      });
      return new Engine(
        library,
        llama,
        model,
        context.getSequence({ checkpoints: { max: MAX_CHECKPOINTS } }),
        Math.min(context.contextSize, max),
      );
    } catch (error) {
      await llama.dispose();
      signal.throwIfAborted();
      const reason = oneLine(`${messageOf(error)} ${complaint}`).replace(/\.$/, '');
      const isShort = /memory|\bV?RAM\b|alloc/i.test(reason);
      const memory = `It takes over ${formatBytes(size)} of memory, and ${formatBytes(availableMemory())} is available`;
      throw new Error(`Could not load ${basename(path)}: ${reason}.${isShort ? ` ${memory}.` : ''}`);
    }
  }

  private constructor(library: LlamaLibrary, llama: Llama, model: LoadedModel, sequence: Sequence, window: number) {
    this.window = window;
    this.#llama = llama;
    this.#model = model;
    this.#sequence = sequence;
    this.#wrapper = library.resolveChatWrapper(model, { warningLogs: false, customWrapperSettings: WRAPPER_SETTINGS });
    // The library takes one schema for the prompt and the grammar, but the model should read the plain one.
    const render = this.#wrapper.generateContextState.bind(this.#wrapper);
    this.#wrapper.generateContextState = (state) =>
      render({
        ...state,
        availableFunctions: functionsOf(this.#tools, (schema) => schema),
        documentFunctionParams: true,
      });
    this.#chat = new library.LlamaChat({ contextSequence: sequence, chatWrapper: this.#wrapper });
  }

  /** Requests take turns. */
  reply(request: ModelRequest, signal: AbortSignal, onDelta: DeltaListener): Promise<Reply> {
    return this.#inTurn(() => this.#generate(request, signal, onDelta));
  }

  async close(): Promise<void> {
    await this.#inTurn(() => this.#llama.dispose());
  }

  async #generate(request: ModelRequest, signal: AbortSignal, onDelta: DeltaListener): Promise<Reply> {
    signal.throwIfAborted();
    this.#tools = request.tools;
    const chatHistory = toHistory(request, this.#wrapper);
    const prompt = this.#wrapper.generateContextState({ chatHistory }).contextText.tokenize(this.#model.tokenizer);
    // Left to itself, the library would drop the start of the conversation and say nothing.
    const room = this.window - prompt.length - MIN_REPLY_TOKENS / 2;
    if (room < MIN_REPLY_TOKENS)
      throw new ModelError('too_long', `The prompt is too long: ${prompt.length} tokens > ${this.window} maximum.`);

    const meter = this.#sequence.tokenMeter;
    const [inputBefore, outputBefore] = [meter.usedInputTokens, meter.usedOutputTokens];
    await this.#read(prompt, signal);
    const begun: string[] = [];
    const looping = new AbortController();
    let said = '';
    const response = await this.#chat.generateResponse(chatHistory, {
      ...SAMPLING,
      signal: AbortSignal.any([signal, looping.signal]),
      stopOnAbortSignal: true,
      maxTokens: Math.min(room, request.maxOutputTokens ?? room),
      contextShift: { size: 1 },
      functions: functionsOf(request.tools, grammarSchema),
      onResponseChunk({ segmentType, text }) {
        onDelta(segmentType === 'thought' ? 'reasoning' : 'text', text);
        said += text;
        if (isLooping(said)) looping.abort();
      },
      onFunctionCallParamsChunk({ callIndex, functionName }) {
        if (callIndex < begun.length) return;
        begun.push(functionName);
        onDelta('call', functionName);
      },
    });
    signal.throwIfAborted();
    const cutCalls = begun.slice(response.functionCalls?.length ?? 0).map((name) => toCall('', name, '', true));
    const input = Math.min(prompt.length, meter.usedInputTokens - inputBefore);
    return {
      content: [...toParts(response), ...cutCalls],
      stop: response.metadata.stopReason === 'maxTokens' ? 'length' : 'end',
      usage: { input, cacheRead: prompt.length - input, cacheWrite: 0, output: meter.usedOutputTokens - outputBefore },
    };
  }

  /** Reads most of what is new in slices. The library takes it all at once, which no interrupt can cut short. */
  async #read(prompt: number[], signal: AbortSignal): Promise<void> {
    const sequence = this.#sequence;
    const end = prompt.length - SLICE.least;
    if (sequence.compareContextTokens(prompt).firstDifferentIndex >= end) return;
    await sequence.adaptStateToTokens(prompt, false);
    for (let size = SLICE.least; sequence.nextTokenIndex < end; signal.throwIfAborted()) {
      const [from, started] = [sequence.nextTokenIndex, Date.now()];
      await sequence.evaluateWithoutGeneratingNewTokens(prompt.slice(from, Math.min(end, from + size)));
      if (Date.now() - started < SLICE.ms) size = Math.min(SLICE.most, size * 2);
    }
  }
}

function functionsOf(tools: readonly ToolDeclaration[], adapt: (schema: Schema) => Schema): Functions | undefined {
  const entries = tools.map(({ name, description, inputSchema }) => [
    name,
    { description, params: adapt(inputSchema) },
  ]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
