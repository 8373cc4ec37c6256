import { MousePointerClick } from "lucide-react";
import { useCallback, useState } from "react";
import { call } from "../backend/call";
import { lookUp } from "../backend/records";
import { useStepType } from "../catalog/store";
import { useConnections } from "../connections/roles";
import { Placeholder } from "../controls/Placeholder";
import { Segments } from "../controls/Segments";
import type { Step } from "../document/drawing";
import { formatSource, MAIN_PORT } from "../document/hops";
import { selectedStep, useDocument } from "../document/store";
import { useSubject } from "../document/subject";
import { useEnvironment } from "../environments/store";
import { HIVE_INPUT } from "../hive/types";
import { useText } from "../i18n/language";
import { LIMITS, SampleView, type Limit } from "./SampleView";
import { databaseRows, TABLE_INPUT, useShownTable, warehouseRows } from "./table";

export function PreviewPane() {
  const text = useText();
  const kind = useDocument((state) => state.kind);
  const step = useDocument(selectedStep);
  const { name: table, connection } = useShownTable();
  const [rows, set] = useState<number>(LIMITS[0]);
  if (step && kind === "pipeline") return <StepPreview key={step.name} step={step} limit={{ rows, set }} />;
  if (table !== undefined) return <TablePreview table={table} connection={connection} limit={{ rows, set }} />;
  return <Placeholder icon={MousePointerClick} title={text.preview.nothingSelected} />;
}

function StepPreview({ step, limit }: { step: Step; limit: Limit }) {
  const text = useText();
  const subject = useSubject();
  // An output has no main port on the canvas, yet its preview shows the rows that it would write.
  const ports = [...new Set([MAIN_PORT, ...(useStepType(step.type)?.ports ?? [])])];
  const [port, setPort] = useState(MAIN_PORT);
  const source = formatSource({ step: step.name, port });
  const load = useCallback(
    () => call("preview", { subject, step: source, rows: limit.rows }),
    [subject, source, limit.rows],
  );
  const options = ports.map((value) => ({ value, label: lookUp(text.ports, value) ?? value }));
  return (
    <SampleView key={port} name={step.name} load={load} limit={limit}>
      {ports.length > 1 && <Segments label={text.preview.port} value={port} options={options} onChange={setPort} />}
    </SampleView>
  );
}

function TablePreview({ table, connection, limit }: { table: string; connection: string | undefined; limit: Limit }) {
  const environment = useEnvironment();
  const { rows } = limit;
  const isHive = useConnections().some(({ name, role }) => name === connection && role === "hive");
  const type = isHive ? HIVE_INPUT : TABLE_INPUT;
  const load = useCallback(
    () =>
      connection === undefined ? warehouseRows(table, rows) : databaseRows(type, connection, table, rows, environment),
    [type, table, connection, rows, environment],
  );
  const name = connection === undefined ? table : `${connection} › ${table}`;
  return <SampleView key={name} name={name} load={load} limit={limit} />;
}
