// A guard with a setting, and a section of the prompt that spares the model the attempt.
import { basename } from 'node:path';
import { defineExtension } from 'harness-code';

const namesOf = ({ settings }) => settings.lockfiles ?? ['package-lock.json', 'Cargo.lock', 'uv.lock'];

export default defineExtension({
  name: 'keep-lockfiles',
  settings: { lockfiles: { type: 'array', items: { type: 'string' } } },
  prompt: (context) => `Change ${namesOf(context).join(', ')} only through the package manager.`,
  load: (context) => ({
    beforeTool({ effects }) {
      const locked = effects.find(({ kind, path }) => kind === 'write' && namesOf(context).includes(basename(path)));
      if (locked) return { refuse: `${basename(locked.path)} is generated`, instead: 'Run the package manager.' };
    },
  }),
});
