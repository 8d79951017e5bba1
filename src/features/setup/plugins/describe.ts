// Says what a plugin holds, and above all what it can run.
import { relative } from 'node:path';
import { type JsonObject, joinWords, spellHidden, withoutPasswords } from '../../../util/index.ts';
import { type Contents, objectOr } from './folder.ts';

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

/** A hook's or a server's command line, or else its address or prompt. Variables are named, since they can change what runs. */
function actionOf({ command, args, env, url, prompt }: JsonObject): string {
  const variables = Object.keys(objectOr(env)).map((name) => `${name}=…`);
  if (command) return [...variables, command, joinWords(listOf(args).map(String))].join(' ').trim();
  return url ? `connects to ${withoutPasswords(String(url))}` : `asks the model: ${prompt}`;
}

/** A row for each part: its kind, and what it does. */
export function partsOfPlugin(contents: Contents): string[][] {
  const paths = (kind: string, list: readonly string[], remark = ''): string[][] =>
    list.map((path) => [kind, (relative(contents.root, path) || '.') + remark]);
  const servers = (kind: string, table: JsonObject): string[][] =>
    Object.entries(table).map(([name, server]) => [`${kind} ${name}`, actionOf(objectOr(server))]);
  const hooks = contents.hooks
    .flatMap((table) => Object.entries(table))
    .flatMap(([event, groups]) =>
      listOf(groups)
        .flatMap((group) => listOf(objectOr(group).hooks))
        .map((hook) => [`${event} hook`, actionOf(objectOr(hook))]),
    );
  const mayRun = ' (may allow tools, and run commands and hooks, when used)';
  const rows = [
    ...hooks,
    ...servers('MCP server', contents.mcpServers),
    ...servers('Language server', contents.lspServers),
    ...paths('Code', contents.extensions, ' (runs inside harness, and can do anything)'),
    ...paths('Skills', contents.skills, mayRun),
    ...paths('Commands', contents.commands, mayRun),
    ...paths('Agents', contents.agents),
    ...contents.faults.map((fault) => ['Left out', fault]),
  ];
  return rows.map((row) => row.map(spelledOut));
}

/** On one line, and with nothing that a screen would hide or obey. */
const spelledOut = (text: string): string =>
  spellHidden(text.replaceAll('\n', '\\n'), (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
