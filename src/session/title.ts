/** The record that holds a session's title, and the one that holds the id of the session that it was given to. */
export const TITLE = 'title';
export const TITLE_OWNER = 'title.owner';

/** `latest` gives the latest record of a name. A fork inherits its source's records, and must not answer to its name. */
export function titleOf(sessionId: string, latest: (name: string) => unknown): string | undefined {
  const title = latest(TITLE);
  if (typeof title !== 'string') return undefined;
  return (latest(TITLE_OWNER) ?? sessionId) === sessionId ? title : `${title} (fork)`;
}
