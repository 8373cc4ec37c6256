// How many rows a run had read and written at moments of its life. The counts are running totals, so dropping every
// second moment loses no rows, and a stream that runs for days keeps no more of them than a short run.

import type { Report, StepMetrics } from "../generated/api";

const MOST_MOMENTS = 240;
/** Rows move in batches, so a rate over less time than this jumps between nothing and a spike. */
const WINDOW_MS = 3000;

/** `at` is in milliseconds since the start. */
export interface Moment {
  at: number;
  read: number;
  written: number;
}

export interface Throughput {
  moments: Moment[];
  /** The least time between two moments. */
  gap: number;
}

export const NO_THROUGHPUT: Throughput = { moments: [{ at: 0, read: 0, written: 0 }], gap: 300 };

export function withReport(throughput: Throughput, { elapsed_ms: at, steps, hops }: Report): Throughput {
  if (at - (throughput.moments.at(-1)?.at ?? 0) < throughput.gap) return throughput;
  const total = (lacking: "from" | "to", count: (step: StepMetrics) => number) => {
    const inner = new Set(hops.filter(({ port }) => lacking === "to" || port !== "errors").map((hop) => hop[lacking]));
    return steps.reduce((sum, step) => sum + (inner.has(step.name) ? 0 : count(step)), 0);
  };
  const moment = { at, read: total("to", (step) => step.rows_in), written: total("from", (step) => step.rows_out) };
  const moments = [...throughput.moments, moment];
  if (moments.length <= MOST_MOMENTS) return { ...throughput, moments };
  return { moments: moments.filter((_, index) => index % 2 === 0), gap: (2 * at) / MOST_MOMENTS };
}

/** Rows a second, over the time that ends at each moment. */
export function ratesOf({ moments }: Throughput): Moment[] {
  return moments.flatMap((moment, index) => {
    const before = moments.findLast(({ at }) => at <= moment.at - WINDOW_MS) ?? moments[0];
    if (!before || index === 0) return [];
    // A run that starts again counts from zero.
    const rate = (key: "read" | "written") => (Math.max(0, moment[key] - before[key]) * 1000) / (moment.at - before.at);
    return { at: moment.at, read: rate("read"), written: rate("written") };
  });
}
