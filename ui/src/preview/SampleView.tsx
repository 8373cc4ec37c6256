import { RefreshCw } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useAnswer } from "../backend/useAnswer";
import { IconButton } from "../controls/IconButton";
import type { Problem, Sample } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";
import { PaneTools } from "../shell/PaneTools";
import { ColumnProfile } from "./ColumnProfile";
import { DataGrid, type Picked } from "./DataGrid";
import "./preview.css";

export const LIMITS = [100, 1000] as const;

export interface Limit {
  rows: number;
  set: (rows: number) => void;
}

interface Reply {
  answer?: Sample;
  failure?: Problem[];
}

/** A sample that has no fields could not be made. */
export function rowsOf({ answer }: Reply): Sample | undefined {
  return answer?.fields.length ? answer : undefined;
}

export function SampleSize({ sample }: { sample: Sample | undefined }) {
  const text = useText().preview;
  return sample && <span className="muted">{text.size(sample.rows.length, sample.fields.length)}</span>;
}

export function SampleTools({ limit, onRefresh }: { limit: Limit; onRefresh: () => void }) {
  const text = useText().preview;
  return (
    <>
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
      <IconButton icon={RefreshCw} label={text.refresh} onClick={onRefresh} />
    </>
  );
}

/** What stands above a sample's rows, or in their place. Warnings that are `known` elsewhere leave the room to rows. */
export function SampleNotes({ reply, known = [] }: { reply: Reply; known?: Problem[] }) {
  const text = useText().preview;
  const problems =
    reply.failure ??
    reply.answer?.problems.filter(
      ({ severity, step, code }) =>
        severity === "error" || !known.some((each) => each.step === step && each.code === code),
    );
  if (!problems) return <p className="sample-note">{text.loading}</p>;
  if (problems.length === 0) return null;
  return (
    <div className="sample-problems">
      <ProblemList problems={problems} />
    </div>
  );
}

export interface OpenedRow {
  row: number;
  cells: (string | null)[];
  /** Loads the rows anew. */
  reload: () => void;
}

interface Props {
  name: string;
  load: () => Promise<Sample>;
  limit: Limit;
  onOpen?: (row: OpenedRow) => void;
  /** More tools for the dock's header. */
  children?: ReactNode;
}

/** Rows that belong to no step, such as a table's. */
export function SampleView({ name, load, limit, onOpen, children }: Props) {
  const reply = useAnswer(load);
  const sample = rowsOf(reply);
  const [picked, setPicked] = useState<Picked>();
  return (
    <div className="sample">
      <PaneTools>
        <strong className="sample-name">{name}</strong>
        <SampleSize sample={sample} />
        {children}
        <SampleTools limit={limit} onRefresh={reply.reload} />
      </PaneTools>
      <div className="sample-side" aria-busy={reply.loading}>
        <SampleNotes reply={reply} />
        {sample && (
          <DataGrid
            label={name}
            fields={sample.fields}
            rows={sample.rows}
            picked={picked?.name}
            onPick={setPicked}
            onOpen={onOpen && ((row) => onOpen({ row, cells: sample.rows[row] ?? [], reload: reply.reload }))}
          />
        )}
      </div>
      {sample && picked && <ColumnProfile sample={sample} picked={picked} onPick={setPicked} />}
    </div>
  );
}
