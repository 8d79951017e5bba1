// Finds llama-server, or installs it once.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { cached } from './cache.ts';

const ADVICE = 'Install llama.cpp, and put llama-server on PATH or name it in LLAMA_SERVER.';

const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => resolve(folder, program))
    .find(existsSync);

export function findProgram() {
  const { LLAMA_SERVER } = process.env;
  if (!LLAMA_SERVER) return onPath('llama-server') ?? installed();
  if (!existsSync(LLAMA_SERVER)) throw new Error(`LLAMA_SERVER names ${LLAMA_SERVER}, which does not exist.`);
  return resolve(LLAMA_SERVER);
}

function installed() {
  const prefix = cached('llama.cpp');
  const program = join(prefix, 'bin/llama-server');
  if (existsSync(program)) return program;
  const micromamba = onPath('micromamba');
  if (!micromamba) throw new Error(`There is no llama-server, and no micromamba to install it with. ${ADVICE}`);
  console.log(`Installing llama.cpp from conda-forge into ${prefix}…`);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'llama.cpp=*=cpu*'];
  const { status } = spawnSync(micromamba, args, { stdio: ['ignore', 'inherit', 'inherit'] });
  if (status !== 0 || !existsSync(program)) throw new Error(`micromamba could not install llama.cpp. ${ADVICE}`);
  return program;
}
