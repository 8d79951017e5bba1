/** Whether a file's time is surely before `moment`. A file system's clock ticks coarsely, on some only in seconds. */
export const isBefore = (time: number, moment: number): boolean =>
  time > 0 && time < moment - (time % 1000 === 0 ? 2000 : 20);
