/** The status badge's timer and latest look. It is apart from badge.ts, so that the end of a session need not load that. */
export const badgeSlot = (): { timer?: NodeJS.Timeout; latest?: Promise<unknown> } => ({});
