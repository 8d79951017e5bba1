/** Each text that this process has saved as a settings file, which tells its own writes from a command's. */
export const savedSettings = new Set<string>();
