// The part of node-llama-cpp that is used here. It is installed on first use, so its own types are not at hand.
import { existsSync } from 'node:fs';
import type { PackageSet } from '../../host/packages.ts';
import type { JsonObject } from '../../util/index.ts';

const VERSION = '3.22.3';
const BUILDS: Record<string, string> = {
  'linux-x64': 'linux-x64',
  'linux-arm64': 'linux-arm64',
  'darwin-arm64': 'mac-arm64-metal',
  'darwin-x64': 'mac-x64',
  'win32-x64': 'win-x64',
  'win32-arm64': 'win-arm64',
};
/** Vulkan serves every maker's GPU in a tenth of the size of CUDA's build. */
const SIGNS_OF_A_GPU = ['/dev/dri/renderD128', '/dev/nvidia0', 'C:\\Windows\\System32\\vulkan-1.dll'];

/** The library, with only the builds that this machine can use. */
export function llamaPackages(): PackageSet {
  const machine = `${process.platform}-${process.arch}`;
  const build = BUILDS[machine];
  if (!build) throw new Error(`llama.cpp has no ready build for ${machine}.`);
  const hasVulkan = process.arch === 'x64' && SIGNS_OF_A_GPU.some((path) => existsSync(path));
  const builds = [build, ...(hasVulkan ? [`${build}-vulkan`] : [])].map((name) => `@node-llama-cpp/${name}`);
  const versions = Object.fromEntries(['node-llama-cpp', ...builds].map((name) => [name, VERSION]));
  return { name: 'node-llama-cpp', versions, size: '100 MB' };
}

export interface FunctionCall {
  type: 'functionCall';
  name: string;
  params: unknown;
  result: string;
  rawCall?: unknown;
  startsNewChunk?: boolean;
}

export interface Segment {
  type: 'segment';
  segmentType: 'thought' | 'comment';
  text: string;
  ended: boolean;
  raw?: unknown;
}

export type HistoryItem =
  { type: 'system' | 'user'; text: string } | { type: 'model'; response: (string | FunctionCall | Segment)[] };

export type Functions = Record<string, { description: string; params: object }>;

export interface ChatState {
  chatHistory: HistoryItem[];
  availableFunctions?: Functions;
  documentFunctionParams?: boolean;
}

export interface Wrapper {
  wrapperName: string;
  generateContextState(state: ChatState): { contextText: { tokenize(tokenizer: unknown): number[] } };
}

export interface Response {
  fullResponse: (string | Segment)[];
  functionCalls?: { functionName: string; params: unknown; raw: unknown }[];
  metadata: { stopReason: string };
}

export interface GenerateOptions extends JsonObject {
  onResponseChunk(chunk: { segmentType?: string; text: string }): void;
  onFunctionCallParamsChunk?(chunk: { callIndex: number; functionName: string }): void;
}

export interface Sequence {
  nextTokenIndex: number;
  tokenMeter: { usedInputTokens: number; usedOutputTokens: number };
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  compareContextTokens(tokens: number[]): { firstDifferentIndex: number };
}

export interface LoadedModel {
  tokenizer: unknown;
  trainContextSize: number;
  createContext(options: JsonObject): Promise<{ contextSize: number; getSequence(options: JsonObject): Sequence }>;
}

export interface Llama {
  cpuMathCores: number;
  loadModel(options: JsonObject): Promise<LoadedModel>;
  dispose(): Promise<void>;
}

export interface Chat {
  generateResponse(history: HistoryItem[], options: GenerateOptions): Promise<Response>;
}

export interface LlamaLibrary {
  getLlama(options: JsonObject): Promise<Llama>;
  resolveChatWrapper(model: LoadedModel, options: JsonObject): Wrapper;
  LlamaChat: new (options: { contextSequence: Sequence; chatWrapper: Wrapper }) => Chat;
}
