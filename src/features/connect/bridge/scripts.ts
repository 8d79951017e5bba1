import { delimiter } from 'node:path';
import { shippedPath } from '../../../plugin/files.ts';
import type { Context } from '../../../plugin/index.ts';
import { joinWords, UsageError } from '../../../util/index.ts';
import { filesOf } from './files.ts';
import { succeed } from './run.ts';

const RUNNABLE = 0o700;
const HEADER = '#!/bin/sh\n# "harness bridge start" writes this anew each time.\n';

/** A service has none of the shell's environment, so these bring the PATH and this very harness. They hold no key. */
export async function writeScripts(context: Context): Promise<void> {
  const { local, setup } = context;
  const files = filesOf(context);
  if (files.folder.includes(delimiter))
    throw new UsageError(`${files.folder} can't go on a PATH, as it has a "${delimiter}". Set HARNESS_HOME elsewhere.`);

  const command = [process.execPath, shippedPath('main.js')];
  await local.writeFile(files.agent, Buffer.from(`${HEADER}exec ${joinWords(command)} "$@"\n`), RUNNABLE);
  if ((await local.machine()).platform === 'win32') {
    const words = command.map((word) => `"${word.replaceAll('%', '%%')}"`);
    await local.writeFile(`${files.agent}.cmd`, Buffer.from(`@${words.join(' ')} %*\r\n`));
  }

  // As the shell spells it, which on Windows is another way. A relative folder would let a project supply programs.
  const folders = (await succeed(['printenv', 'PATH'], context)).split(':').filter((folder) => folder.startsWith('/'));
  const quoted = (word: string): string => joinWords([word]);
  const lines = [
    `cd ${quoted(files.folder)} || exit`,
    `export PATH="$PWD/bin":${quoted(folders.join(':'))}`,
    `export HARNESS_HOME=${quoted(setup.state)}`,
    `export CC_LOG_FILE=${quoted(files.log)}`,
    `exec cc-connect --config ${quoted(files.config)} >${quoted(files.output)} 2>&1`,
  ];
  await local.writeFile(files.launcher, Buffer.from(`${HEADER}${lines.join('\n')}\n`), RUNNABLE);
}
