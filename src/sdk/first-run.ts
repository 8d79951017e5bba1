import { storeKey } from '../config/keys.ts';
import { saveUserSettings } from '../config/template.ts';
import { recordTrust } from '../config/trust.ts';
import { messageOf } from '../core/errors.ts';
import { toContent } from '../core/messages.ts';
import type { Choice, Ui } from '../core/ui.ts';
import { modelsOf } from '../models/catalogue.ts';
import { openLineup } from '../models/lineup.ts';
import { PRESETS } from '../models/presets.ts';
import type { ClientOptions } from './options.ts';
import { type Configuration, configure } from './settings.ts';

const TEST_TIMEOUT_MS = 45_000;

type Asker = Pick<Ui, 'select' | 'input' | 'show' | 'warn'>;

interface Candidate {
  provider: string;
  baseURL?: string;
  apiKey?: string;
  model?: string;
}

/** Shows what the project's settings would do, and records a yes. */
export async function askForTrust({ places, guarded }: Configuration, ui: Asker): Promise<void> {
  const rows = Object.entries(guarded).flatMap(([file, values]) =>
    Object.entries(values).map(([key, value]) => [
      key,
      /key$|token$/i.test(key) ? '(hidden)' : JSON.stringify(value),
      file,
    ]),
  );
  ui.show({ kind: 'table', title: 'These settings could run code, widen permissions or redirect requests:', rows });
  const answer = await ui.select(`Trust ${places.root}?`, [
    { value: 'no', label: 'Not now', detail: 'Go on without those settings' },
    { value: 'yes', label: 'Trust it', detail: 'Until those settings change' },
  ]);
  if (answer === 'yes') recordTrust(places, guarded);
}

/** Leads to a saved provider. Resolves to `false` when the user leaves first. Nothing is sent until they say so. */
export async function setUpProvider(options: ClientOptions, ui: Asker): Promise<boolean> {
  const { env } = await configure(options);
  const found = Object.entries(PRESETS).filter(
    ([name, { keyVariable = '' }]) => env[keyVariable] && name !== 'openai-responses',
  );
  const ways: Choice[] = [
    ...found.map(([name, { keyVariable }]) => ({
      value: name,
      label: `Use ${keyVariable}`,
      detail: 'Found in your environment',
    })),
    { value: ':key', label: 'Paste a key', detail: 'Anthropic, OpenAI, Google, OpenRouter and others' },
    { value: ':url', label: 'A local or custom address', detail: 'Ollama, LM Studio, llama.cpp, vLLM, a gateway' },
  ];
  for (;;) {
    const way = await ui.select('Which model should harness use?', ways);
    if (!way) return false;
    const server = way === ':key' ? await askForKey(ui) : way === ':url' ? await askForAddress(ui) : { provider: way };
    const model = server && (options.model ?? (await askForModel(server, ui)));
    try {
      if (server && model && (await tryAndSave({ ...server, model }, options, ui))) return true;
    } catch (error) {
      if (options.signal?.aborted) return false;
      ui.warn(messageOf(error));
    }
  }
}

async function askForKey(ui: Asker): Promise<Candidate | undefined> {
  const vendors = Object.entries(PRESETS).filter(
    ([name, { keyVariable }]) => keyVariable && name !== 'openai-responses',
  );
  const provider = await ui.select(
    'Whose key is it?',
    vendors.map(([name, { baseURL }]) => ({ value: name, label: name, detail: baseURL })),
  );
  const apiKey = provider && (await ui.input('Paste the key', { secret: true }))?.trim();
  return provider && apiKey ? { provider, apiKey } : undefined;
}

async function askForAddress(ui: Asker): Promise<Candidate | undefined> {
  const servers = Object.entries(PRESETS).filter(([, { selfHosted }]) => selfHosted);
  const provider = await ui.select('What kind of server is it?', [
    ...servers.map(([name, { baseURL }]) => ({ value: name, label: name, detail: baseURL })),
    { value: 'openai', label: 'Chat Completions', detail: 'Any OpenAI-compatible server' },
    { value: 'anthropic', label: 'Messages', detail: 'Any Anthropic-compatible server' },
    { value: 'openai-responses', label: 'Responses', detail: "OpenAI's newer protocol" },
  ]);
  if (!provider) return undefined;
  const preset = PRESETS[provider];
  const baseURL = (await ui.input('Its address', { initial: preset?.selfHosted ? preset.baseURL : '' }))?.trim();
  const apiKey = baseURL && (await ui.input('Its key, if it needs one', { secret: true }))?.trim();
  return baseURL && apiKey !== undefined ? { provider, baseURL, apiKey: apiKey || undefined } : undefined;
}

async function askForModel({ provider, baseURL }: Candidate, ui: Asker): Promise<string | undefined> {
  const usual = PRESETS[provider]?.model;
  const known = baseURL ? [] : [...new Set([...(usual ? [usual] : []), ...Object.keys(await modelsOf(provider))])];
  const choices = [...known.map((id) => ({ value: id, label: id })), { value: '', label: 'Another model' }];
  const picked = known.length > 0 ? await ui.select('Which model?', choices) : '';
  return picked === '' ? (await ui.input("The model's id"))?.trim() : picked;
}

async function tryAndSave(candidate: Candidate, options: ClientOptions, ui: Asker): Promise<boolean> {
  const configuration = await configure({ ...options, ...candidate });
  const { places, env } = configuration;
  const lineup = await openLineup(configuration, env, places);
  try {
    const url = lineup.endpoint?.url;
    if (!url || url.password) throw new Error('The address holds a password. Give that as the key instead.');
    const step = await ui.select(`Your prompts, and what the agent reads, will go to ${url.origin}`, [
      { value: 'test', label: 'Test it with one request, and save' },
      { value: 'save', label: 'Save without testing' },
    ]);
    if (!step) return false;
    if (step === 'test') {
      ui.show('Testing…');
      const deadline = AbortSignal.timeout(TEST_TIMEOUT_MS);
      const signal = AbortSignal.any([deadline, ...(options.signal ? [options.signal] : [])]);
      const request = {
        system: '',
        tools: [],
        messages: [{ role: 'user' as const, content: toContent('Say OK.') }],
        maxOutputTokens: 64,
      };
      await lineup.main.reply(request, { signal, onDelta() {} }).catch((error: unknown) => {
        throw deadline.aborted ? new Error(`${url.host} did not answer in ${TEST_TIMEOUT_MS / 1000}s.`) : error;
      });
    }
    const { apiKey, ...chosen } = candidate;
    if (apiKey) storeKey(places, url, { apiKey });
    ui.show(`Saved in ${await saveUserSettings(places, JSON.parse(JSON.stringify(chosen)))}.`);
    return true;
  } finally {
    lineup.close();
  }
}
