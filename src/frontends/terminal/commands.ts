import type { Command, Context, Extension, TerminalSettings } from '../../service/client.ts';
import { UsageError } from '../../util/index.ts';
import type { AppParts } from './parts.ts';

type Switch = 'timer' | 'highlight' | 'vim' | 'fullscreen';

/** The commands that mean something only in a terminal. */
export function terminalCommands(app: AppParts): Extension {
  const toggle = (name: string, key: Switch, description: string): Command => ({
    name,
    description,
    async run(_args, { ui }) {
      const isOn = !app.look.preferences[key];
      await app.setPreferences({ [key]: isOn });
      ui.show(isOn ? 'It is on.' : 'It is off.');
    },
  });
  const choice = (name: 'theme' | 'language', description: string, labels: Record<string, string>): Command => ({
    name,
    description,
    argumentHint: `[${Object.keys(labels).join('|')}]`,
    async run(args, { ui }) {
      const current = app.look.preferences[name];
      const choices = Object.entries(labels).map(([value, label]) => ({
        value,
        label,
        detail: value === current ? 'in use' : '',
      }));
      const value = args || (await app.dialogs.pick(description, choices));
      if (value === undefined) return;
      if (!Object.hasOwn(labels, value)) throw new UsageError(`Choose one of ${Object.keys(labels).join(', ')}.`);
      await app.setPreferences({ [name]: value } as TerminalSettings);
      ui.show(labels[value] ?? value);
    },
  });

  const commands: Command[] = [
    {
      name: 'copy',
      argumentHint: '[code]',
      description: 'Copy the last answer, or its last block of code',
      run: (args, context) => copy(app, args, context),
    },
    {
      name: 'search',
      argumentHint: '[text]',
      description: 'Search the transcript',
      run: (text) => app.display.search(text),
    },
    choice('theme', 'Choose the colours', { auto: 'Follow the terminal', dark: 'Dark', light: 'Light' }),
    choice('language', 'Choose the language', { en: 'English', zh: '简体中文' }),
    toggle('fullscreen', 'fullscreen', 'Turn the full-screen view on or off'),
    toggle('vim', 'vim', "Turn vim's keys on or off"),
    toggle('hl', 'highlight', 'Turn the background of your messages on or off'),
    toggle('snaptimer', 'timer', 'Turn the time after each turn on or off'),
    {
      name: 'stop',
      description: 'Stop the turn',
      run(_args, { ui }) {
        const { conversation } = app;
        if (conversation?.work === 'turn' || conversation?.work === 'shell') app.outbox.interrupt();
        else ui.show('No turn is running.');
      },
    },
    { name: 'exit', aliases: ['quit'], description: 'Leave harness', run: () => app.quit() },
  ];
  return { name: 'terminal', commands: commands.map((command) => ({ ...command, isImmediate: true })) };
}

async function copy({ conversation, display }: AppParts, what: string, { ui }: Context): Promise<void> {
  if (what !== '' && what !== 'code') throw new UsageError('Use /copy or /copy code.');
  const answer = conversation?.lastAnswer ?? '';
  const blocks = Array.from(
    answer.matchAll(/^( *)(`{3,}|~{3,}).*\n([\s\S]*?)\n *\2 *$/gm),
    ([, indent = '', , code = '']) => code.replace(new RegExp(`^ {0,${indent.length}}`, 'gm'), ''),
  );
  const text = what === 'code' ? blocks.at(-1) : answer;
  if (!text) return ui.show('There is nothing to copy.');
  await (await import('./input/clipboard.ts')).copyToClipboard(text, display.terminal);
  ui.show('Copied.');
}
