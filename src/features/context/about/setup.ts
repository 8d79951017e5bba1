import type { Context, InventoryItem, Setup } from '../../../plugin/index.ts';
import { SETTING_VARIABLES, settingsPath, shownSetting, shownText } from '../../../plugin/settings.ts';
import { oneLine, VERSION } from '../../../util/index.ts';

const MAX_DETAIL_CHARS = 300;

/** The long lists come last, so that the first part of the answer holds what is most needed. */
export async function describeSetup(context: Context, manualPages: string): Promise<string> {
  const { setup, model, mode } = context;
  const items = await context.catalogue.inventory();
  const working = items.filter(({ fault }) => !fault);
  const kinds = [...new Set(working.map(({ kind }) => kind))];
  const lineOf = (item: InventoryItem): string => describeItem(item, context);
  const sections = [
    `harness-code ${VERSION}, with the model ${model.id}, in the permission mode ${mode}.`,
    section('The manual', [`Pass one as "page", or pass "search": ${manualPages}`]),
    section('Changing the set-up', waysToChange(setup)),
    section(
      'Not working',
      items.filter(({ fault }) => fault).map((item) => `${item.kind} ${lineOf(item)}`),
    ),
    section(
      'Off until the user trusts this project, with /reload or "harness trust"',
      Object.entries(setup.awaitingTrust).map(([file, keys]) => `${file}: ${keys.join(', ')}`),
    ),
    section('Settings by source, the lowest first, with secrets hidden', settingsBySource(context)),
    ...kinds.map((kind) => section(`Each ${kind}`, working.filter((item) => item.kind === kind).map(lineOf))),
    `Nothing else was found${items.length === working.length ? ', and nothing is known to be broken' : ''}.`,
  ];
  return context.secrets.mask(sections.filter(Boolean).join('\n\n'));
}

function section(title: string, lines: readonly string[]): string {
  return lines.length > 0 ? `## ${title}\n${lines.map((line) => `- ${line}`).join('\n')}` : '';
}

function describeItem({ name, source, detail, fault }: InventoryItem, { secrets }: Context): string {
  // Secrets go before the text is cut, or half of one could stay.
  const shown = (text: string): string => oneLine(shownText(text, secrets), MAX_DETAIL_CHARS);
  return [`${shown(name)} (${shown(source)})`, ...[detail, fault].flatMap((text) => (text ? shown(text) : []))].join(
    ': ',
  );
}

function waysToChange(setup: Setup): string[] {
  if (!setup.readsUserFiles)
    return ['The program that runs this session gives its settings. No settings file is read.'];
  return [
    'Read the page of the manual for the format, then edit or create the file. The user is asked to approve that.',
    `Settings are JSON: ${settingsPath(setup, 'user')} for all projects, ${settingsPath(setup, 'project')} for this one, ${settingsPath(setup, 'local')} for this user in this one.`,
    'Then ask the user to type /reload, which applies servers, skills, hooks and plugins. Other settings apply from the next start.',
    'Never write a secret that you were not given, nor "(hidden)". Leave what is there, or name a variable.',
  ];
}

function settingsBySource({ setup: { layers, env }, secrets }: Context): string[] {
  const inVariables = Object.entries(SETTING_VARIABLES).map(([variable, key]) => [key, env[variable] || undefined]);
  const sources = [
    ...layers.filter(({ scope }) => scope !== 'run'),
    { source: 'HARNESS_* variables', values: Object.fromEntries(inVariables) },
    ...layers.filter(({ scope }) => scope === 'run'),
  ];
  return sources.flatMap(({ source, values }) => {
    const given = Object.entries(values).filter(
      ([, value]) => !['{}', '[]', undefined].includes(JSON.stringify(value)),
    );
    return given.length > 0 ? `${source}: ${JSON.stringify(shownSetting(Object.fromEntries(given), secrets))}` : [];
  });
}
