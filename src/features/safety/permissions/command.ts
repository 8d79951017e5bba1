import { type Context, controlOf } from '../../../plugin/index.ts';
import { displayPath, UsageError } from '../../../util/index.ts';

const OUTCOMES = { runs: 'runs', asks: 'asks', judged: 'is judged', refused: 'is refused' };
const USAGE = 'Use /permissions allow, ask, deny or remove RULE, or /permissions explain COMMAND.';

export async function runPermissions(args: string, context: Context): Promise<void> {
  const { ui, cwd } = context;
  const { permissions } = controlOf(context);
  const [, action = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(args) ?? [];
  if (action === '') return list(context);
  if (rest === '') throw new UsageError(USAGE);

  if (action === 'explain') {
    const { outcome, reason, isConfined } = await permissions.explain(rest);
    return ui.show(
      `In ${context.mode} mode it ${OUTCOMES[outcome]}${isConfined && outcome !== 'refused' ? ' in the sandbox' : ''}, because ${reason}.`,
    );
  }
  if (action === 'remove') {
    const others = [...new Set(await permissions.removeRule(rest))];
    return ui.show(
      others.length === 0
        ? 'Removed.'
        : `Removed for this session. It is still in ${others.map((path) => displayPath(path, cwd)).join(' and ')}.`,
    );
  }
  if (action !== 'allow' && action !== 'ask' && action !== 'deny') throw new UsageError(USAGE);
  await permissions.addRule(action, rest);
  ui.show("Saved in the project's local settings.");
}

async function list(context: Context): Promise<void> {
  const { permissions } = controlOf(context);
  const fault = await permissions.sandboxFault();
  const readings = permissions.rules().map(({ list, text, source }) => [list, text, displayPath(source, context.cwd)]);
  const rules = [...new Map(readings.map((row) => [JSON.stringify(row), row])).values()];
  context.ui.show({
    kind: 'table',
    rows: [
      ['Mode', context.mode],
      ['Sandbox', fault ?? 'ready'],
    ],
  });
  context.ui.show(rules.length > 0 ? { kind: 'table', rows: rules } : 'There are no rules.');
  context.ui.show(USAGE);
}
