import { Ban, MousePointerClick } from "lucide-react";
import { useCallback, useState } from "react";
import { useConnections } from "../connections/roles";
import { Placeholder } from "../controls/Placeholder";
import { selectedStep, useDocument } from "../document/store";
import { useEnvironment } from "../environments/store";
import { useText } from "../i18n/language";
import { useOutline } from "../problems/outline";
import { LIMITS, SampleView, type Limit } from "./SampleView";
import { StepPreview } from "./StepPreview";
import { connectionRows, useShownTable, warehouseRows } from "./table";

export function PreviewPane() {
  const text = useText();
  const kind = useDocument((state) => state.kind);
  const path = useDocument((state) => state.path);
  const step = useDocument(selectedStep);
  const { name: table, ...place } = useShownTable();
  const [rows, set] = useState<number>(LIMITS[0]);
  const isOff = useOutline(({ off }) => step !== undefined && off.includes(step.name));
  if (isOff && kind === "pipeline") return <Placeholder icon={Ban} title={text.canvas.off} />;
  if (step && kind === "pipeline")
    return <StepPreview key={`${path ?? ""} ${step.name}`} step={step} limit={{ rows, set }} />;
  if (table !== undefined) return <TablePreview table={table} {...place} limit={{ rows, set }} />;
  return <Placeholder icon={MousePointerClick} title={text.preview.nothingSelected} />;
}

interface TableProps {
  table: string;
  connection?: string;
  spatial?: boolean;
  limit: Limit;
}

function TablePreview({ table, connection, spatial, limit }: TableProps) {
  const environment = useEnvironment();
  const { rows } = limit;
  const known = useConnections().find(({ name }) => name === connection);
  const role = spatial ? "spatial" : known?.role;
  const load = useCallback(
    () =>
      connection === undefined && role === undefined
        ? warehouseRows(table, rows)
        : connectionRows({ connection, table, role }, rows, environment),
    [role, table, connection, rows, environment],
  );
  const name = connection === undefined ? table : `${connection} › ${table}`;
  return <SampleView key={name} name={name} load={load} limit={limit} />;
}
