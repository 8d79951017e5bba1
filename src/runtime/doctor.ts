import { placesOf } from '../config/places.ts';
import { describeParts } from '../config/trust.ts';
import { LocalHost } from '../host/local.ts';
import { resolveEndpoint } from '../models/endpoint.ts';
import { parseRules } from '../permissions/rules/parse.ts';
import { abortAfter, attempt, messageOf, unlessAborted } from '../util/index.ts';
import { type Checkup, countBroken, type Finding, findingsText } from './checkup.ts';
import { discover } from './discover.ts';
import { checkEndpoint } from './doctor-endpoint.ts';
import { childEnvironment, farEnvironment } from './environment.ts';
import type { Extension } from './extension.ts';
import { ignoredSettings } from './ignored-settings.ts';
import { importModule } from './import-module.ts';
import type { ClientOptions } from './options.ts';
import { type Configuration, configure } from './settings.ts';

const CHECK_TIMEOUT_MS = 60_000;

export async function runDoctor(options: ClientOptions): Promise<{ text: string; status: number }> {
  const findings = await diagnose(options);
  return options.signal?.aborted
    ? { text: '', status: 1 }
    : { text: findingsText(findings), status: countBroken(findings) > 0 ? 1 : 0 };
}

/** Needs no session, so that it works when none would open. */
export async function diagnose(options: ClientOptions): Promise<Finding[]> {
  const signal = options.signal ?? new AbortController().signal;
  const { configuration, findings } = await checkSettings(options);
  const env = options.env ?? process.env;
  const places = configuration?.places ?? options.reached?.places ?? placesOf(options.cwd ?? '.', env);
  const settings = configuration?.settings ?? {};
  const setup = configuration?.setup ?? {
    ...places,
    folders: [],
    layers: [],
    awaitingTrust: {},
    readsUserFiles: false,
    env,
    isTrusted: () => false,
    handover: new Map(),
  };
  const extensions = configuration?.extensions ?? (await options.builtIns.extensions(options));
  const surroundings = { env, settings, extensions, places, layers: configuration?.layers };
  const endpoint = attempt(() => resolveEndpoint(settings, env, places));
  const host = new LocalHost(childEnvironment(surroundings, { endpoint }));
  const workspace = options.reached?.openHost(farEnvironment(surroundings, { endpoint })) ?? host;
  try {
    const base = {
      settings,
      setup,
      host,
      workspace,
      signal,
      importModule: (path: string) => importModule(path, options.builtIns),
    };
    const found = await discover(extensions, base);
    const others = await Promise.all([
      // With broken settings, there is no telling which endpoint the user chose.
      configuration && typeof options.provider !== 'object' ? checkEndpoint(configuration, signal) : [],
      ...[...extensions, ...found.extensions].map((each) => checksOf(each, { ...base, plugins: found.plugins })),
    ]);
    return [...findings, ...others.flat()];
  } finally {
    await Promise.all(Array.from(new Set([host, workspace]), (each) => each.close()));
  }
}

async function checkSettings(options: ClientOptions): Promise<{ configuration?: Configuration; findings: Finding[] }> {
  const subject = 'Settings';
  try {
    const configuration = await configure(options);
    await parseRules(configuration.ruleSources, configuration.places);
    const doubts = [...configuration.warnings, ...ignoredSettings(configuration)].map(
      (detail): Finding => ({ subject, status: 'warning', detail, remedy: 'Correct it, or remove it.' }),
    );
    const valid: Finding = { subject, status: 'ok', detail: 'Valid.' };
    return { configuration, findings: [...(doubts.length > 0 ? doubts : [valid]), checkTrust(configuration)] };
  } catch (error) {
    const remedy = 'Correct that, and run this again to check trust and the endpoint.';
    return { findings: [{ subject, status: 'broken', detail: messageOf(error), remedy }] };
  }
}

function checkTrust({ trusted, admitted, waiting }: Configuration): Finding {
  const subject = 'Trust';
  const listed = describeParts(trusted ? admitted : waiting);
  if (trusted) return { subject, status: 'ok', detail: listed ? `Trusted: ${listed}.` : 'Nothing here needs it.' };
  const remedy = 'Read them, and then run "harness trust".';
  return { subject, status: 'warning', detail: `These settings are off: ${listed}.`, remedy };
}

/** A check that throws or hangs is a finding, and does not hide the others. */
async function checksOf(extension: Extension, checkup: Checkup): Promise<Finding[]> {
  if (!extension.check) return [];
  const deadline = abortAfter(CHECK_TIMEOUT_MS);
  const signal = AbortSignal.any([checkup.signal, deadline]);
  try {
    return await unlessAborted(extension.check({ ...checkup, signal }), signal);
  } catch (error) {
    const cause = deadline.aborted ? `it took over ${CHECK_TIMEOUT_MS / 1000}s.` : messageOf(error);
    const remedy = "Check that extension's settings.";
    return [{ subject: extension.name, status: 'broken', detail: `Its check failed: ${cause}`, remedy }];
  }
}
