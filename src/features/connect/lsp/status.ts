import { join } from 'node:path';
import type { Checkup, Context, Finding, InventoryItem } from '../../../plugin/index.ts';
import { displayPath, UsageError } from '../../../util/index.ts';
import { isFile } from '../shared/programs.ts';
import { BUILT_IN, type Definition, definitionsOf, readDefinitions } from './definitions.ts';
import { findProgram, howToInstall } from './find.ts';
import type { Server } from './server.ts';
import { sharedBy } from './shared.ts';

const KIND = 'language server';

export async function runCommand(args: string, context: Context): Promise<void> {
  if (args.trim() === 'restart') {
    await sharedBy(context).pool?.reset();
    return context.ui.show('The language servers are stopped. Each starts again when it is next needed.');
  }
  if (args.trim()) throw new UsageError('Use /lsp or /lsp restart.');
  const rows = (await inventory(context)).map(({ name, source, detail, fault }) => [
    name,
    displayPath(source, context.cwd),
    fault ?? detail ?? '',
  ]);
  context.ui.show({ kind: 'table', title: 'Language servers', rows });
}

/** Arguments and variables are left out, since they may hold secrets. */
export async function inventory(context: Context): Promise<InventoryItem[]> {
  const { workspace, setup, cwd } = context;
  const { usable, broken } = await definitionsOf(context);
  const servers = sharedBy(context).pool?.all() ?? [];
  const stateOf = ({ connection, root, argv: [program = ''], isConfined, complaint }: Server) => {
    if (connection.ending) return { fault: `It ${connection.ending}.` };
    const where = `${displayPath(root, cwd)}${isConfined ? ', in the sandbox' : ''}`;
    return { detail: `Running in ${where}: ${displayPath(program, cwd)}${complaint ? `. It says: ${complaint}` : ''}` };
  };
  const itemsOf = async (definition: Definition): Promise<InventoryItem[]> => {
    const { name, source, extensionToLanguage } = definition;
    const item = { kind: KIND, name, source };
    const started = servers.filter((server) => server.definition.name === name);
    if (started.length > 0) return started.map((server) => ({ ...item, ...stateOf(server) }));
    const [program] = (await findProgram(definition, cwd, workspace, setup)) ?? [];
    const files = Object.keys(extensionToLanguage).join(' ');
    if (program) return [{ ...item, detail: `Starts on first use (${files}): ${displayPath(program, cwd)}` }];
    // Nobody needs all that are built in.
    return [{ ...item, [source === BUILT_IN ? 'detail' : 'fault']: `Not installed. ${howToInstall(definition)}` }];
  };
  return [...(await Promise.all(usable.map(itemsOf))).flat(), ...broken.map((entry) => ({ kind: KIND, ...entry }))];
}

/** Of those that are built in, it speaks only where the project is in their language. It starts none. */
export async function check({ workspace: host, setup, plugins }: Checkup): Promise<Finding[]> {
  const { usable, broken } = await readDefinitions(setup, plugins);
  const findingsOf = async (definition: Definition): Promise<Finding[]> => {
    const marks = await Promise.all(definition.rootMarkers.map((marker) => isFile(join(setup.root, marker), host)));
    if (definition.source === BUILT_IN && !marks.includes(true)) return [];
    const subject = `LSP ${definition.name}`;
    const [program] = (await findProgram(definition, setup.cwd, host, setup)) ?? [];
    return program
      ? [{ subject, status: 'ok', detail: displayPath(program, setup.cwd) }]
      : [{ subject, status: 'warning', detail: 'The server is not installed.', remedy: howToInstall(definition) }];
  };
  const faults = broken.map(
    ({ name, source, fault }): Finding => ({
      subject: `LSP ${name}`,
      status: 'broken',
      detail: `Its entry is ignored: ${fault}.`,
      remedy: `Correct lspServers in ${source}.`,
    }),
  );
  return [...(await Promise.all(usable.map(findingsOf))).flat(), ...faults];
}
