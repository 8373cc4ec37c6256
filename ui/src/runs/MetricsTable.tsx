import { revealStep } from "../canvas/reveal";
import { useDocument } from "../document/store";
import type { StepMetrics } from "../generated/api";
import { useText } from "../i18n/language";
import { formatBytes, formatCount, formatDuration } from "../i18n/numbers";
import { StateIcon } from "./StateIcon";

const COLUMNS = [
  ["rows_in", formatCount],
  ["rows_added", formatCount],
  ["rows_out", formatCount],
  ["rows_filtered", formatCount],
  ["rows_bad", formatCount],
  ["lag", formatCount],
  ["rows_per_second", formatCount],
  ["bytes", formatBytes],
  ["busy_ms", formatDuration],
  ["wait_input_ms", formatDuration],
  ["wait_output_ms", formatDuration],
  ["spilled_bytes", formatBytes],
] as const;

/** The signs that make the first columns read as each step's balance. */
const SIGNS: Partial<Record<keyof StepMetrics, string>> = {
  rows_added: "+",
  rows_out: "=",
  rows_filtered: "+",
  rows_bad: "+",
};

interface Props {
  path: string;
  steps: StepMetrics[];
  /** The bottleneck. */
  slowest?: string;
  /** Undefined if this run's bad rows are not at hand. */
  onBadRows?: (step: string) => void;
}

/** The figures of a run of the pipeline at `path`. While that is open, a row leads to its step. */
export function MetricsTable({ path, steps, slowest, onBadRows }: Props) {
  const { columns, balance, ...text } = useText().runs;
  const { uncounted } = useText().engines;
  const isOpen = useDocument((state) => state.path === path);
  const selected = useDocument((state) => state.selection.steps);
  const shown = COLUMNS.filter(([key]) => key !== "lag" || steps.some(({ lag }) => lag !== undefined));
  return (
    <table className="metrics">
      <thead>
        <tr>
          <th>{columns.step}</th>
          {shown.map(([key]) => (
            <th key={key} data-metric={key} data-sign={SIGNS[key]} title={SIGNS[key] && balance}>
              {columns[key]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {steps.map((step) => (
          <tr key={step.name} data-step={step.name} aria-current={isOpen && selected.includes(step.name)}>
            <th scope="row">
              <button type="button" onClick={() => isOpen && revealStep(step.name)}>
                <StateIcon state={step.state} />
                {step.name}
                {step.name === slowest && (
                  <small className="bottleneck-tag" title={text.bottleneckHint}>
                    {text.bottleneck}
                  </small>
                )}
              </button>
            </th>
            {step.is_uncounted ? (
              <td className="uncounted" colSpan={shown.length}>
                {uncounted}
              </td>
            ) : (
              shown.map(([key, format]) => (
                <td key={key} data-metric={key} className={step[key] === 0 ? "zero" : undefined}>
                  {key === "rows_bad" && step.rows_bad > 0 && onBadRows ? (
                    <button type="button" title={text.showTheseRows} onClick={() => onBadRows(step.name)}>
                      {format(step.rows_bad)}
                    </button>
                  ) : (
                    step[key] !== undefined && format(step[key])
                  )}
                </td>
              ))
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
