// A message's UUID spells out the event of the log that it shows, so that a later run can resume at it with nothing
// more stored. These are of version 8, whose bits are the maker's to define: time, block, sequence number.
import type { LoggedEvent } from '../../service/client.ts';

type Position = Pick<LoggedEvent, 'seq' | 'time'>;

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0').slice(-digits);

export function messageId({ seq, time }: Position, block = 0): string {
  const when = hex(time, 12);
  return `${when.slice(0, 8)}-${when.slice(8)}-8${hex(block, 3)}-8000-${hex(seq, 12)}`;
}

/** `undefined` for an id that `messageId` did not make. */
export function positionOf(id: string): Position | undefined {
  const [, high, low, seq] = /^([\da-f]{8})-([\da-f]{4})-8[\da-f]{3}-8000-([\da-f]{12})$/i.exec(id) ?? [];
  return seq ? { seq: Number.parseInt(seq, 16), time: Number.parseInt(`${high}${low}`, 16) } : undefined;
}
