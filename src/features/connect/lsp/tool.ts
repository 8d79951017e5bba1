import { extname } from 'node:path';
import { assertUnmoved, effectOn, type Location, locate, notFound } from '../../../plugin/files.ts';
import type { Action, Context, Effect, RunOptions } from '../../../plugin/index.ts';
import { displayPath, formatBytes, joinWords } from '../../../util/index.ts';
import { isSuppliedBy } from '../shared/programs.ts';
import { definitionsOf, languageOf } from './definitions.ts';
import { MAX_FILE_BYTES, readSource } from './documents.ts';
import { findProgram, findRoot, howToInstall } from './find.ts';
import type { Input } from './input.ts';
import { type Operation, operationNamed, type Query } from './operations.ts';
import { Pool } from './pool.ts';
import { positionIn } from './position.ts';
import type { Server } from './server.ts';
import { sharedBy } from './shared.ts';

/** How long a question waits for a server that is at work, as when it loads the project. */
const BUSY_WAIT_MS = 45_000;
/** How long it waits for a sign that the server has taken in a change. */
const CATCH_UP_MS = 3000;

export async function prepareQuery(input: Input, context: Context): Promise<Action> {
  const [title, operation] = operationNamed(input.operation);
  const shared = sharedBy(context);
  shared.pool ??= new Pool();
  const { pool } = shared;
  const name = input.query ?? input.symbol ?? '';
  const given = input.file_path ?? input.filePath;
  const file = await locate(typeof given === 'string' ? given : '.', context);
  const info = await context.workspace.stat(file.realPath);

  if (title === 'workspaceSymbol' && info?.kind === 'folder' && pool.running().length > 0) {
    const search = async (server: Server): Promise<string> => {
      await catchUp(await pool.use(server), [], context);
      return answer(operation, { server, context, path: file.realPath, position: undefined, name });
    };
    return {
      summary: `${title} ${name}`,
      effects: [effectOn(file, 'read')],
      run: async () => (await Promise.all(pool.running().map(search))).filter(Boolean).join('\n') || operation.nothing,
    };
  }
  if (!info) throw await notFound(file, context);
  if (info.kind !== 'file') throw new Error('Give the file_path of a source file. Its language picks the server.');

  const { effects, reach } = await serverFor(file, pool, context);
  return {
    summary: `${title} ${name && `${name} in `}${file.label}${input.line ? `:${input.line}` : ''}`,
    effects: [effectOn(file, 'read'), ...effects],
    async run(options) {
      await assertUnmoved(file, context);
      const path = file.realPath;
      const text = await readSource(path, context.workspace);
      if (text === undefined) throw new Error(`${file.label} is not text, or is over ${formatBytes(MAX_FILE_BYTES)}.`);
      const position = operation.needsPosition ? positionIn(text, input) : undefined;
      const server = await reach(options);
      await catchUp(server, [path], context);
      return (await answer(operation, { server, context, path, position, name })) || operation.nothing;
    },
  };
}

/** A server that is not running yet is one of the call's effects, and so is put to the gate. */
async function serverFor(
  { realPath, label }: Location,
  pool: Pool,
  context: Context,
): Promise<{ effects: Effect[]; reach(options: RunOptions): Promise<Server> }> {
  const { workspace, setup, cwd } = context;
  const { usable, broken } = await definitionsOf(context);
  const candidates = usable.filter((definition) => languageOf(definition, realPath));
  for (const definition of candidates) {
    const root = await findRoot(definition, realPath, workspace, setup);
    const running = pool.find(definition, root);
    if (running) return { effects: [], reach: () => pool.use(running) };
    const argv = await findProgram(definition, root, workspace, setup);
    if (!argv) continue;
    pool.assertWorthStarting(definition, root);
    const [program = '', ...args] = argv;
    const command = joinWords([displayPath(program, cwd), ...args]);
    const projectProgram = (await isSuppliedBy([setup.root, ...setup.folders], program, workspace))
      ? program
      : undefined;
    return {
      effects: [{ kind: 'server', name: definition.name, command, projectProgram }],
      reach: ({ restrictions }) => pool.start({ definition, root, argv }, context, restrictions),
    };
  }
  const [missing] = candidates;
  if (missing) throw new Error(`The ${missing.name} language server is not installed. ${howToInstall(missing)}`);
  const faults = broken.map(({ name, source, fault }) => ` The entry ${name} (${source}) is broken: ${fault}.`);
  throw new Error(
    `No language server handles ${extname(label) || label} files. One can be added under lspServers in the settings.${faults.join('')}`,
  );
}

async function catchUp(server: Server, paths: string[], context: Context): Promise<void> {
  if (await server.documents.sync(paths, context)) await server.settle(paths, CATCH_UP_MS, context.signal);
}

async function answer(operation: Operation, query: Query): Promise<string> {
  const { server, context } = query;
  if (server.isBusy) await server.settle([], BUSY_WAIT_MS, context.signal);
  const text = await operation.answer(query);
  const caveat = server.isBusy ? 'It is still at work.' : server.complaint;
  // It bears repeating only where an empty answer could mislead.
  if (!caveat || (text && caveat === server.toldComplaint)) return text;
  server.toldComplaint = server.complaint;
  return `${text || operation.nothing}\n[The ${server.definition.name} language server may have missed something. ${caveat}]`;
}
