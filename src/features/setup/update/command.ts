import { join } from 'node:path';
import type { Context } from '../../../plugin/index.ts';
import { UsageError } from '../../../util/index.ts';
import { compare } from './check.ts';
import { findInstallation, knownSource, readJson } from './installation.ts';
import { rebuildCheckout, reinstall } from './reinstall.ts';
import { givenSource, nameOf, type Source } from './source.ts';

const USAGE = 'Use update, update --check or update --from SOURCE. To send such words as a prompt, quote them.';

export async function runCommand(argv: string[], context: Context): Promise<void> {
  const [flag, value, ...rest] = argv.flatMap((word) => /^(--from)=(.*)/s.exec(word)?.slice(1) ?? word);
  try {
    if (flag === undefined) await install(undefined, context);
    else if (flag === '--from' && value && rest.length === 0) await install(givenSource(value, context), context);
    else if (flag === '--check' && value === undefined) await check(context);
    else throw new UsageError(USAGE);
  } finally {
    context.ui.progress(undefined);
  }
}

async function check(context: Context): Promise<void> {
  const { from, differs } = await compare(await findInstallation(context), context);
  context.ui.show(differs ? `${from} has another version. "harness update" installs it.` : `Up to date with ${from}.`);
}

async function install(given: Source | undefined, context: Context): Promise<void> {
  const { ui, local } = context;
  const installed = await findInstallation(context);
  let from: string;
  if (installed.kind === 'checkout') {
    if (given) throw new UsageError(`This harness is the checkout in ${installed.root}, so --from does not apply.`);
    ui.progress(`Updating ${installed.root}`);
    from = await rebuildCheckout(installed.root, context);
  } else {
    const source = given ?? knownSource(installed);
    from = nameOf(source);
    ui.progress(`Installing from ${from}`);
    await reinstall(installed, source, context);
  }
  const version = (await readJson(join(installed.root, 'package.json'), local))?.version;
  ui.show(`Installed harness ${version} from ${from}. Running sessions keep the old one until they are restarted.`);
}
