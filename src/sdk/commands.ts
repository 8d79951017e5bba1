import { UsageError } from '../core/errors.ts';
import type { Command, Context } from '../core/extension.ts';
import { nearest } from '../core/text.ts';

export interface Invocation {
  command: Command;
  args: string;
}

/** The command that `input` calls, or `undefined` when it is a prompt. A path that starts with `/` is a prompt. */
export async function parseCommand(input: string, context: Context): Promise<Invocation | undefined> {
  const [, name, args = ''] = /^\/([\w:-]+)(?:\s+(.*))?$/s.exec(input.trim()) ?? [];
  if (!name) return undefined;
  const commands = context.commands();
  const command =
    commands.find((command) => command.name === name) ?? commands.find(({ aliases }) => aliases?.includes(name));
  if (command) return { command, args };
  if (name.length > 100 || (await context.workspace.stat(`/${name}`))) return undefined;
  const guess = nearest(
    name,
    commands.flatMap((command) => [command.name, ...(command.aliases ?? [])]),
  );
  throw new UsageError(`There is no command /${name}. ${guess ? `Did you mean /${guess}?` : 'See /help.'}`);
}
