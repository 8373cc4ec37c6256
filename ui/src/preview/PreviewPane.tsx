import { MousePointerClick, RefreshCw } from "lucide-react";
import { useCallback, useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { lookUp } from "../backend/records";
import { useStepType } from "../catalog/store";
import { IconButton } from "../controls/IconButton";
import { Placeholder } from "../controls/Placeholder";
import { Segments } from "../controls/Segments";
import { formatSource, MAIN_PORT } from "../document/hops";
import { selectedStep, useDocument } from "../document/store";
import { useSubject } from "../document/subject";
import type { Sample, StepEntry } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";
import { PaneTools } from "../shell/PaneTools";
import { DataGrid } from "./DataGrid";
import { tableQuery, useShownTable } from "./table";
import { useSample } from "./useSample";
import "./preview.css";

const LIMITS = [100, 1000] as const;

interface Limit {
  rows: number;
  set: (rows: number) => void;
}

export function PreviewPane() {
  const text = useText();
  const step = useDocument(selectedStep);
  const table = useShownTable((state) => state.name);
  const [rows, set] = useState<number>(LIMITS[0]);
  if (step) return <StepPreview key={step.name} step={step} limit={{ rows, set }} />;
  if (table !== undefined) return <TablePreview key={table} table={table} limit={{ rows, set }} />;
  return <Placeholder icon={MousePointerClick} title={text.preview.nothingSelected} />;
}

function StepPreview({ step, limit }: { step: StepEntry; limit: Limit }) {
  const text = useText();
  const subject = useSubject();
  // An output has no main port on the canvas, yet its preview shows the rows that it would write.
  const ports = [...new Set([MAIN_PORT, ...(useStepType(step.type)?.ports ?? [])])];
  const [port, setPort] = useState(MAIN_PORT);
  const source = formatSource({ step: step.name, port });
  const load = useCallback(
    () => call("preview", { ...subject, step: source, rows: limit.rows }),
    [subject, source, limit.rows],
  );
  const options = ports.map((value) => ({ value, label: lookUp(text.ports, value) ?? value }));
  return (
    <SampleView key={port} name={step.name} load={load} limit={limit}>
      {ports.length > 1 && <Segments label={text.preview.port} value={port} options={options} onChange={setPort} />}
    </SampleView>
  );
}

function TablePreview({ table, limit }: { table: string; limit: Limit }) {
  const load = useCallback(() => call("query", { sql: tableQuery(table), rows: limit.rows }), [table, limit.rows]);
  return <SampleView name={table} load={load} limit={limit} />;
}

interface SampleViewProps {
  name: string;
  load: () => Promise<Sample>;
  limit: Limit;
  children?: ReactNode;
}

function SampleView({ name, load, limit, children }: SampleViewProps) {
  const text = useText().preview;
  const { sample, loading, reload } = useSample(load);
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
      {!sample && <p className="sample-note">{text.loading}</p>}
      {sample && sample.problems.length > 0 && (
        <div className="sample-problems">
          <ProblemList problems={sample.problems} />
        </div>
      )}
      {hasFields && <DataGrid label={name} fields={sample.fields} rows={sample.rows} />}
    </div>
  );
}
