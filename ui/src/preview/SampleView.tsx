import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useAnswer } from "../backend/useAnswer";
import { IconButton } from "../controls/IconButton";
import type { Sample } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";
import { PaneTools } from "../shell/PaneTools";
import { DataGrid } from "./DataGrid";
import "./preview.css";

export const LIMITS = [100, 1000] as const;

export interface Limit {
  rows: number;
  set: (rows: number) => void;
}

interface Props {
  name: string;
  load: () => Promise<Sample>;
  limit: Limit;
  /** More tools for the dock's header. */
  children?: ReactNode;
}

export function SampleView({ name, load, limit, children }: Props) {
  const text = useText().preview;
  const { answer: sample, failure, loading, reload } = useAnswer(load);
  const problems = failure ?? sample?.problems;
  const hasFields = sample !== undefined && sample.fields.length > 0;
  return (
    <div className="sample" aria-busy={loading}>
      <PaneTools>
        <strong className="sample-name">{name}</strong>
        {hasFields && <span className="muted">{text.size(sample.rows.length, sample.fields.length)}</span>}
        {children}
        <select
          className="input quiet sample-limit"
          aria-label={text.limit}
          value={limit.rows}
          onChange={(event) => limit.set(Number(event.target.value))}
        >
          {LIMITS.map((rows) => (
            <option key={rows} value={rows}>
              {text.limitOption(rows)}
            </option>
          ))}
        </select>
        <IconButton icon={RefreshCw} label={text.refresh} onClick={reload} />
      </PaneTools>
      {!problems && <p className="sample-note">{text.loading}</p>}
      {problems && problems.length > 0 && (
        <div className="sample-problems">
          <ProblemList problems={problems} />
        </div>
      )}
      {hasFields && <DataGrid label={name} fields={sample.fields} rows={sample.rows} />}
    </div>
  );
}
