import type { Checkup, Finding } from '../../../plugin/index.ts';
import { LocalModels } from '../../../plugin/providers.ts';
import { messageOf } from '../../../util/index.ts';

const subject = 'Local model';

/** Loads and downloads nothing. */
export async function checkLocal({ settings, setup, host }: Checkup): Promise<Finding> {
  const localModels = new LocalModels(setup);
  try {
    const name = localModels.chosen(settings.model);
    const path = localModels.pathOf(name);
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
