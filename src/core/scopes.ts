/** Whose files a session can read its set-up from. */
export const FILE_SCOPES = ['user', 'project', 'local'] as const;
export type FileScope = (typeof FILE_SCOPES)[number];

/** Whether what comes from `scope` counts. What is in no file always does. */
export const heeds = ({ skippedScopes = [] }: { skippedScopes?: readonly string[] }, scope: string): boolean =>
  !skippedScopes.includes(scope);
