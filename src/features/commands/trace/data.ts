// What the page is given. It is worded and laid out here, so that the page's script only draws.

export type Fact = [label: string, value: string];

/** One row of the timeline: a prompt, a request, a call, or something that happened to the session. */
export interface Step {
  lane: 'input' | 'model' | 'tool' | 'session';
  /** When it began, by the clock. */
  time: number;
  ms: number;
  firstMs?: number;
  /** When it began on the axis, which counts milliseconds but shortens idle gaps. */
  x: number;
  /** How long nothing had happened before it, where that is worth saying. */
  idle?: string;
  name: string;
  summary: string;
  /** The few figures that its row shows. */
  figures?: string;
  /** A word for what went wrong. */
  problem?: string;
  facts: Fact[];
  texts: Fact[];
}

export interface Turn {
  /** Absent for what happened between turns. */
  number?: number;
  title: string;
  figures: string;
  problem?: string;
  steps: Step[];
}

export interface Axis {
  length: number;
  gaps: { x: number; width: number }[];
  /** The real time since the start, at even distances from one end to the other. */
  ticks: string[];
}

export interface Trace {
  title: string;
  about: string[];
  warning?: string;
  totals: [label: string, value: string, detail: string][];
  axis: Axis;
  turns: Turn[];
}
