import type { HopMetrics, Report, StepMetrics } from "../generated/api";

/** Nobody waits for a run shorter than this, and its figures are mostly noise. */
const TRIVIAL_MS = 1000;
/** A step that takes less of the run's time holds nothing back. So it is under a rate limit, or in an idle stream. */
const LEAST_SHARE = 0.25;

/** A queue at least this full is one that its reader does not keep up with. */
const FULL = 0.75;

/** Every card on the canvas asks about the same report. */
const found = new WeakMap<Report, string | undefined>();

/** The time that the run has spent on this step. */
function costOf(step: StepMetrics, { steps, hops, elapsed_ms: elapsed }: Report): number {
  const entering = hops.filter(({ to }) => to === step.name);
  const leaving = hops.filter(({ from }) => from === step.name);
  // Time spent in a server is not busy time. It shows as the step before waiting to hand its rows over.
  const feeders = leaving.length === 0 ? steps.filter(({ name }) => entering.some(({ from }) => from === name)) : [];
  const blocking = Math.max(0, ...feeders.map((feeder) => feeder.wait_output_ms)) - step.wait_input_ms;
  // The queues tell how things stand now: rows pile up before a slow step, not after it.
  const isFull = ({ queue = 0 }: HopMetrics) => queue >= FULL;
  const cost = Math.max(step.busy_ms, blocking);
  if (leaving.some(isFull)) return cost * 0.5;
  // Time is counted when a batch ends, so a step that is stuck in its first has none yet.
  if (entering.length > 0 && entering.every(isFull)) return Math.max(cost, elapsed * LEAST_SHARE) * 1.5;
  return cost;
}

/** The step that holds the run back, if there is one. */
export function bottleneck(report: Report | undefined): string | undefined {
  if (!report || report.elapsed_ms < TRIVIAL_MS || report.steps.length < 2) return undefined;
  if (!found.has(report)) found.set(report, costliest(report));
  return found.get(report);
}

function costliest(report: Report): string | undefined {
  let slowest: string | undefined;
  let most = report.elapsed_ms * LEAST_SHARE;
  for (const step of report.steps) {
    if (report.status === "running" && step.state !== "running") continue;
    const cost = costOf(step, report);
    if (cost > most) [slowest, most] = [step.name, cost];
  }
  return slowest;
}
