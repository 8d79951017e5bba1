/** Holds the badge once there is one, so that the end of a session need not load it. */
export const badgeSlot = (): { badge?: { refresh(): void; close(): void } } => ({});
