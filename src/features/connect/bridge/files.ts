import { join } from 'node:path';
import type { Context } from '../../../plugin/index.ts';

/** All in a private folder of ours, so that a cc-connect which the user runs themselves is never touched. */
export function filesOf({ setup }: Context) {
  const folder = join(setup.state, 'bridge');
  return {
    folder,
    config: join(folder, 'config.toml'),
    data: join(folder, 'data'),
    /** Names the service manager, for as long as one has the service. */
    record: join(folder, 'service.json'),
    launcher: join(folder, 'run.sh'),
    /** The command that cc-connect starts for each chat. */
    agent: join(folder, 'bin', 'harness'),
    log: join(folder, 'bridge.log'),
    /** What cc-connect has printed since it last started, beside its log. */
    output: join(folder, 'output.log'),
  };
}

export async function textAt(path: string, { local }: Context): Promise<string | undefined> {
  return (await local.stat(path)) && Buffer.from(await local.readFile(path)).toString();
}
