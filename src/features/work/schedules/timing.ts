import { Cron } from 'croner';
import { messageOf, oneLine } from '../../../util/index.ts';

const MAX_JITTER_MS = 120_000;
/** How many runs are looked at for the shortest gap. */
const SAMPLED_RUNS = 12;

export interface Timing {
  cron: string;
  timeZone: string;
  /** Every run is this much late, so that the jobs of many sessions don't reach the provider at once. */
  jitterMs: number;
}

const patternOf = ({ cron, timeZone }: Omit<Timing, 'jitterMs'>): Cron =>
  new Cron(cron, { timezone: timeZone, mode: '5-part' });

/** Throws for what can't be read, or never comes. */
export function timingOf(written: string, zone: string | undefined, isRecurring: boolean, now: number): Timing {
  const cron = written.trim().replace(/\s+/g, ' ');
  const timeZone = knownZone(zone);
  let runs: number[];
  try {
    // Croner would take it for a date.
    if (cron.includes(':')) throw new Error('it has a colon');
    runs = patternOf({ cron, timeZone }).nextRuns(SAMPLED_RUNS, new Date(now)).map(Number);
  } catch (error) {
    const fault = messageOf(error).replace(/^CronPattern: |\.$/g, '');
    throw new Error(
      `"${oneLine(cron, 60)}" is not a cron expression (${oneLine(fault)}). Give five fields: minute, hour, day of month, month, day of week.`,
    );
  }
  if (runs.length === 0) throw new Error(`"${cron}" names a day that never comes.`);
  const shortestGap = Math.min(...runs.slice(1).map((run, at) => run - (runs[at] ?? 0)));
  const jitterMs = isRecurring ? Math.floor(Math.random() * Math.min(shortestGap / 10, MAX_JITTER_MS)) : 0;
  return { cron, timeZone, jitterMs };
}

function knownZone(timeZone: string | undefined): string {
  try {
    // A machine whose TZ makes no sense runs on UTC.
    const found = new Intl.DateTimeFormat('en', { timeZone: timeZone || undefined }).resolvedOptions().timeZone;
    return timeZone || (found && found !== 'Etc/Unknown' ? found : 'UTC');
  } catch {
    throw new Error(`There is no time zone "${oneLine(timeZone ?? '', 60)}". Give an IANA name, such as Europe/Paris.`);
  }
}

/** The first run after `since`, jitter included. */
export function nextRun(timing: Timing, since: number): number {
  return (patternOf(timing).nextRun(new Date(since))?.getTime() ?? Infinity) + timing.jitterMs;
}

/** Such as `2027-03-14 09:00`. */
export const wallTime = (time: number, timeZone: string): string =>
  Number.isFinite(time) ? new Date(time).toLocaleString('sv', { timeZone }).slice(0, 16) : 'never';
