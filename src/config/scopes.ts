import type { FileScope } from '../core/setup.ts';

export const FILE_SCOPES: readonly FileScope[] = ['user', 'project', 'local'];

/** Whether what comes from `scope` counts. What is in no file always does. */
export const heeds = ({ skippedScopes = [] }: { skippedScopes?: readonly string[] }, scope: string): boolean =>
  !skippedScopes.includes(scope);
