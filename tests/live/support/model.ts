// The model that the live tests talk to, which harness itself downloads and converts once.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { MAIN } from '../../support/paths.ts';
import { cached } from './cache.ts';

export const TINY_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** What a download needs of this machine's environment, with a state folder that outlives the run. */
export function downloadingEnv() {
  const needed = Object.entries(process.env).filter(([name]) =>
    /^(?:HF_ENDPOINT|NODE_EXTRA_CA_CERTS|\w+_proxy)$/i.test(name),
  );
  const registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim();
  return { ...Object.fromEntries(needed), npm_config_registry: registry, HARNESS_HOME: cached('state') };
}

export function findModel() {
  const { LIVE_MODEL } = process.env;
  if (LIVE_MODEL && !existsSync(LIVE_MODEL)) throw new Error(`LIVE_MODEL names ${LIVE_MODEL}, which does not exist.`);
  if (LIVE_MODEL) return resolve(LIVE_MODEL);
  const env = { ...downloadingEnv(), HOME: cached('home'), PATH: process.env.PATH };
  const said = execFileSync(process.execPath, [MAIN, 'models', 'pull', TINY_MODEL], { env, encoding: 'utf8' });
  return / is in (.*\.gguf)\./.exec(said)[1];
}
