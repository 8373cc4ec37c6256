import {
  ArrowDownWideNarrow,
  Blend,
  CircleQuestionMark,
  Code,
  Columns3,
  Database,
  DatabaseZap,
  FileBox,
  FileInput,
  FileOutput,
  FileSpreadsheet,
  Funnel,
  HardDriveDownload,
  Layers,
  ListRestart,
  Package,
  Server,
  Shuffle,
  Sigma,
  Split,
  SquareFunction,
  SquareTerminal,
  Table,
  TableCellsMerge,
  TextSearch,
  type LucideIcon,
} from "lucide-react";
import type { StepType } from "../generated/api";
import "./catalog.css";

const BY_TYPE: Record<string, LucideIcon> = {
  "table-input": Server,
  "csv-input": FileSpreadsheet,
  "parquet-input": FileBox,
  "hive-input": Database,
  rows: Table,
  "bad-rows-input": ListRestart,
  formula: SquareFunction,
  select: Columns3,
  sort: ArrowDownWideNarrow,
  group: Sigma,
  sql: Code,
  "table-lookup": TextSearch,
  "table-join": TableCellsMerge,
  filter: Funnel,
  join: Blend,
  union: Layers,
  "table-output": HardDriveDownload,
  "execute-sql": SquareTerminal,
  "parquet-output": Package,
  "hive-output": DatabaseZap,
};

/** A new step type needs no line here: it takes its category's icon. */
const BY_CATEGORY: Record<StepType["category"], LucideIcon> = {
  input: FileInput,
  transform: Shuffle,
  flow: Split,
  output: FileOutput,
};

export function StepIcon({ type, small }: { type: StepType | undefined; small?: boolean }) {
  const Icon = type ? (BY_TYPE[type.type] ?? BY_CATEGORY[type.category]) : CircleQuestionMark;
  return (
    <span className={small ? "step-icon small" : "step-icon"} data-category={type?.category}>
      <Icon size={small ? 13 : 17} />
    </span>
  );
}
