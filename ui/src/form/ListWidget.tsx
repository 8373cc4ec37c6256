import { lookUp } from "../backend/records";
import { useText } from "../i18n/language";
import { RecordRow } from "./RecordRow";
import { RowList } from "./RowList";
import type { WidgetProps } from "./schema";
import { useSuggestions } from "./suggestions";
import { useDraft } from "./useDraft";
import { Widget } from "./Widget";

const isFilled = (item: unknown) => item !== undefined;

/** An array, or a single value that stands for an array of one. Rows that are still blank stay out of the document. */
export function ListWidget({ schema, value, onChange, at, label, required }: WidgetProps) {
  const text = useText().form;
  const items = schema.items ?? {};
  const [rows, setRows] = useDraft<unknown[]>(
    value,
    onChange,
    (stored) => (stored === undefined && required ? [undefined] : [stored ?? []].flat()),
    (draft) => (draft.some(isFilled) ? draft.filter(isFilled) : undefined),
  );
  const offered = useSuggestions(items, at).map((suggestion) => suggestion.value);
  const unlisted = items.format === "field" ? offered.filter((name) => !rows.includes(name)) : [];
  const itemName = lookUp({ "database-column": text.tableColumn, "database-table": text.table }, items.format ?? "");
  const Row = items.properties ? RecordRow : Widget;
  return (
    <RowList
      rows={rows}
      onChange={setRows}
      blank={undefined}
      onAddAll={unlisted.length > 1 ? () => setRows([...rows.filter(isFilled), ...unlisted]) : undefined}
    >
      {(row, change, index) => (
        <Row
          schema={items}
          value={row}
          onChange={change}
          at={`${at}/${isFilled(row) ? rows.slice(0, index).filter(isFilled).length : ""}`}
          label={`${label} ${index + 1}`}
          placeholder={offered.length > 0 ? (itemName ?? text.field) : ""}
        />
      )}
    </RowList>
  );
}
