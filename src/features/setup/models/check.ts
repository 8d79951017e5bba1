import type { Checkup, Finding } from '../../../plugin/index.ts';
import { availableMemory, llamaPackages, ownName, Supply } from '../../../plugin/providers.ts';
import { formatBytes, messageOf } from '../../../util/index.ts';

const subject = 'Local model';

/** Loads and downloads nothing. */
export async function checkLocal({ settings, setup, host }: Checkup): Promise<Finding> {
  const supply = new Supply(setup);
  try {
    llamaPackages();
    const name = ownName(settings.model) ?? supply.defaults()[0];
    if (!name) throw new Error(`No model fits in the ${formatBytes(availableMemory())} of memory that is available.`);
    const path = supply.pathOf(name);
    for await (const start of path ? host.readChunks(path) : []) {
      if (Buffer.from(start.subarray(0, 4)).toString() === 'GGUF') break;
      throw new Error(`${path} is not a GGUF file.`);
    }
    return path
      ? { subject, status: 'ok', detail: `${name} is in ${path}.` }
      : {
          subject,
          status: 'warning',
          detail: `${name} is not downloaded.`,
          remedy: 'The first prompt downloads it, as does "harness models pull".',
        };
  } catch (error) {
    return {
      subject,
      status: 'broken',
      detail: messageOf(error),
      remedy: 'See "harness models", or choose another provider.',
    };
  }
}
