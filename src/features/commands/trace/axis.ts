import type { Axis, Step } from './data.ts';
import { duration } from './wording.ts';

/** A longer pause is an idle gap. */
const IDLE_MS = 5000;
/** A shorter pause before a prompt is not worth a line. */
const TYPING_MS = 60_000;
/** The most that one gap, and all together, may take, as shares of the time outside them. */
const GAP_SHARE = 0.025;
const ALL_GAPS_SHARE = 0.15;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** Gives each step its place on an axis that is true to scale, except that idle gaps are short. */
export function layOut(steps: readonly Step[]): Axis {
  const ordered = steps.toSorted((a, b) => a.time - b.time);
  const start = ordered[0]?.time ?? 0;
  const pauses = new Map<Step, number>();
  let end = start;
  for (const step of ordered) {
    if (step.time - end > IDLE_MS) pauses.set(step, step.time - end);
    end = Math.max(end, step.time + step.ms);
  }

  const busy = [...pauses.values()].reduce((left, ms) => left - ms, end - start);
  const width = Math.ceil(Math.min(IDLE_MS, Math.max(1, busy) * Math.min(GAP_SHARE, ALL_GAPS_SHARE / pauses.size)));
  const gaps: { x: number; skipped: number }[] = [];
  let skipped = 0;
  for (const step of ordered) {
    const pause = pauses.get(step);
    if (pause) skipped += pause - width;
    step.x = step.time - start - skipped;
    if (!pause) continue;
    if (step.lane !== 'input' || pause >= TYPING_MS) step.idle = duration(pause);
    gaps.push({ x: step.x - width, skipped });
  }

  const length = Math.max(1, end - start - skipped);
  const elapsedAt = (x: number): number => x + (gaps.findLast((gap) => gap.x + width <= x)?.skipped ?? 0);
  return {
    length,
    gaps: gaps.map(({ x }) => ({ x, width })),
    ticks: TICKS.map((share) => duration(elapsedAt(share * length))),
  };
}
