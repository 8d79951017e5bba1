/**
 * Outside raw mode Ctrl+C and Ctrl+\ signal the whole foreground group, though they are meant for the program that has
 * the terminal. This sets every listener aside, libraries' too, and gives a function that puts them back.
 */
export function ignoreKeyboardSignals(): () => void {
  const ignore = (): void => {};
  const setAside = (['SIGINT', 'SIGQUIT'] as const).map((name) => {
    const listeners = process.rawListeners(name) as (() => void)[];
    // With no listener at all, even for a moment, the signal would kill.
    process.on(name, ignore);
    for (const listener of listeners) process.off(name, listener);
    return { name, listeners };
  });
  return () => {
    for (const { name, listeners } of setAside) {
      for (const listener of listeners) process.on(name, listener);
      process.off(name, ignore);
    }
  };
}
