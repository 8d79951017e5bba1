// Tells the model which errors an edit has brought. It starts no server, and a slow or failing one costs only the report.

import { type Context, isLean } from '../../../plugin/index.ts';
import { within } from '../../../util/index.ts';
import { isFile } from '../shared/programs.ts';
import { languageOf } from './definitions.ts';
import { findRoot } from './find.ts';
import type { Pool } from './pool.ts';
import { type Diagnostic, ERROR } from './protocol.ts';
import { isHidden, listPlaces, type Place, placeOfDiagnostic, severityOf } from './report.ts';
import type { Server } from './server.ts';

const BUDGET_MS = 3000;
/** Of the budget, what is kept for pulling once the wait for pushes is over. */
const PULL_MS = 1000;

/** Learns which errors are there already, in the files that have not been looked at yet. */
export async function beforeEdit(paths: readonly string[], pool: Pool, context: Context): Promise<void> {
  await withEachServer(pool, context, async (server, signal) => {
    const { documents, knownErrors } = server;
    const own = await ownedBy(server, paths, context);
    for (const path of own) if (!(await isFile(path, context.workspace))) knownErrors.set(path, []);
    if (own.some((path) => !documents.open.has(path))) await documents.sync(own, context);
    const unknown = filesOf(server).filter((path) => !knownErrors.has(path));
    if (unknown.length > 0) await examine(server, unknown, signal, (path, found) => knownErrors.set(path, found));
  });
}

/** The errors that are new, in the edited files and in any other that a server has in view. Empty if there are none. */
export async function afterEdit(paths: readonly string[], pool: Pool, context: Context): Promise<string> {
  const places: Place[] = [];
  await withEachServer(pool, context, async (server, signal) => {
    const { documents, knownErrors } = server;
    const edited = await ownedBy(server, paths, context);
    // A manifest is no server's own, but changing it can break what is.
    if (!(await documents.sync(edited, context)) && edited.length === 0) return;
    const files = [...new Set([...edited.filter((path) => documents.open.has(path)), ...filesOf(server)])];
    for (const [path, known] of knownErrors) if (known.length > 0 && !files.includes(path)) knownErrors.delete(path);
    await examine(server, files, signal, (path, found) => {
      // Of an open file that was not judged in time, it is not known what is new.
      const known = knownErrors.get(path) ?? (documents.open.has(path) ? found : []);
      knownErrors.set(path, found);
      places.push(...newErrors(found, known).map((error) => placeOfDiagnostic(path, error)));
    });
  });
  const list = await listPlaces(places, context, isLean(context.model) ? 3 : 10);
  return list && `New errors, from the language server:\n${list}`;
}

async function ownedBy({ definition, root }: Server, paths: readonly string[], context: Context): Promise<string[]> {
  const own: string[] = [];
  for (const path of paths) {
    if (!languageOf(definition, path) || (await isHidden(path, context))) continue;
    if ((await findRoot(definition, path, context.workspace, context.setup)) === root) own.push(path);
  }
  return own;
}

/** The most recently used first. */
const filesOf = ({ documents, published }: Server): string[] => [
  ...new Set([...[...documents.open.keys()].reverse(), ...published.keys()]),
];

async function withEachServer(
  pool: Pool,
  context: Context,
  work: (server: Server, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([context.signal, over.signal]);
  const servers = pool.running().filter(({ definition, isStarted }) => isStarted && definition.diagnostics !== false);
  await within(BUDGET_MS, Promise.allSettled(servers.map((server) => work(server, signal))));
  over.abort();
}

async function examine(
  server: Server,
  files: string[],
  signal: AbortSignal,
  onFound: (path: string, found: Diagnostic[]) => void,
): Promise<void> {
  await server.settle(files.slice(0, 1), BUDGET_MS - PULL_MS, signal);
  for (const path of files) {
    const found = await server.diagnostics(path, signal);
    signal.throwIfAborted();
    if (found) onFound(path, found);
  }
}

/** An edit moves errors, so they are told apart by their words, and by their lines only where those are the same. */
function newErrors(found: Diagnostic[], known: Diagnostic[]): Diagnostic[] {
  const fresh = found.filter((one) => severityOf(one) === ERROR);
  for (const { message, range } of known.filter((one) => severityOf(one) === ERROR)) {
    const distance = (one: Diagnostic): number => Math.abs(one.range.start.line - range.start.line);
    const [same] = fresh.filter((one) => one.message === message).sort((a, b) => distance(a) - distance(b));
    if (same) fresh.splice(fresh.indexOf(same), 1);
  }
  return fresh;
}
