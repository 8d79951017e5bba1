import { scratchProject } from '../../host/sandbox/support.ts';
import { need } from '../../support/programs.ts';
import { BYPASS, call } from '../../support/project.ts';

export const py = (code, rest = {}) => call('Python', { code, ...rest });
export const FREE = { args: [BYPASS] };

/** A project with the kernel on. */
export function kernelProject(context, { settings, ...rest } = {}) {
  need('python3', context);
  return scratchProject({ ...rest, settings: { rlm: { enabled: true }, ...settings } });
}
