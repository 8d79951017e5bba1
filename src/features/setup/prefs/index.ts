import { type Context, controlOf, defineExtension } from '../../../plugin/index.ts';
import type { Settings } from '../../../plugin/settings.ts';
import { isObject, oneLine, UsageError } from '../../../util/index.ts';

type Prefs = NonNullable<Settings['prefs']>;

/** The settings were read when the session began, so changes made since are kept here. */
const current = ({ settings }: Context): { prefs: Prefs } => ({ prefs: (settings as Settings).prefs ?? {} });

const USAGE = 'Use /prefs name NAME, /prefs tone TONE, /prefs with any other preference, or /prefs clear.';

export const prefs = defineExtension({
  name: 'prefs',
  commands: [
    {
      name: 'prefs',
      aliases: ['like'],
      argumentHint: '[text]',
      description: 'Keep your name, tone and preferences for new sessions',
      run: change,
    },
  ],
  prompt(context) {
    const { name, tone, notes = [] } = context.once(current).prefs;
    const { language, attribution } = context.settings as Settings;
    const { commit, pr } = isObject(attribution) ? attribution : {};
    const ending = (what: string, text: unknown) =>
      typeof text === 'string' && text.trim() && `End ${what} with ${JSON.stringify(text)}.`;
    const lines = [
      name && `Their name is ${name}.`,
      tone && `The tone that they like: ${tone}`,
      language?.trim() && `Always answer them in ${oneLine(language, 200)}. Leave code and identifiers as they are.`,
      ending('commit messages', commit),
      ending('descriptions of pull requests', pr),
      ...notes,
    ].filter(Boolean);
    return lines.length > 0 ? `About the user:\n${lines.map((line) => `- ${line}`).join('\n')}` : undefined;
  },
});

async function change(args: string, context: Context): Promise<void> {
  const { ui } = context;
  const kept = context.once(current);
  const { name, tone, notes = [] } = kept.prefs;
  if (args === '') {
    const rows = [['Name', name], ['Tone', tone], ...notes.map((note) => ['Note', note])].flatMap(
      ([label = '', text]) => (text ? [[label, text]] : []),
    );
    if (rows.length > 0) ui.show({ kind: 'table', rows });
    return ui.show(USAGE);
  }
  if (args === 'name' || args === 'tone') throw new UsageError(USAGE);
  const [, field = 'notes', text] = /^(name|tone)\s+(.+)$/s.exec(args) ?? [];
  const value = text ?? [...new Set([...notes, args])];
  // Only what changed is written, so that what another session has saved meanwhile stays.
  if (args === 'clear') await controlOf(context).saveSetting(['prefs'], {});
  else await controlOf(context).saveSetting(['prefs', field], value);
  kept.prefs = args === 'clear' ? {} : { ...kept.prefs, [field]: value };
  ui.show('Saved. New sessions will know it.');
}
