/**
 * Calls `then` after `ms`, and gives a function that cancels it. On a busy machine a timer can fire while keys
 * typed long before are still unread, so those are read first and get their chance to cancel.
 */
export function afterPause(ms: number, then: () => void): () => void {
  let last: NodeJS.Immediate | undefined;
  const timer = setTimeout(() => {
    last = setImmediate(then);
  }, ms);
  return () => {
    clearTimeout(timer);
    clearImmediate(last);
  };
}
