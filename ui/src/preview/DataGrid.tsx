import { memo, useMemo } from "react";
import { ROW_HEIGHT, useVirtualRows } from "../controls/useVirtualRows";
import type { Field, Sample } from "../generated/api";
import { useText } from "../i18n/language";

const ROW_NUMBER_WIDTH = 44;
const CHARACTER_WIDTH = 7.3;
const CELL_PADDING = 18;
const WIDEST_COLUMN = 360;
/** Longer text is cut, so that one huge cell cannot stall the page. */
const LONGEST_CELL = 2000;
const NUMERIC = /^(tinyint|smallint|int|bigint|float|double|decimal)\b/;
const FULL_WIDTH = /[\u2e80-\uffef]/g;

function columnWidth(field: Field, column: number, rows: Sample["rows"]): number {
  const texts = [field.name, field.type, ...rows.map((row) => (row[column] ?? "NULL").slice(0, 60))];
  const characters = Math.max(...texts.map((text) => text.replace(FULL_WIDTH, "..").length));
  return Math.min(Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING, WIDEST_COLUMN);
}

function Cell({ value, numeric }: { value: string | null; numeric: boolean }) {
  const shown = value !== null && value.length > LONGEST_CELL ? `${value.slice(0, LONGEST_CELL)}…` : value;
  return (
    <td className={numeric ? "numeric" : undefined} title={shown && shown.length > 20 ? shown : undefined}>
      {shown === null ? <span className="null">NULL</span> : shown.replace(/\r?\n/g, "↵")}
    </td>
  );
}

interface Props {
  label: string;
  fields: Field[];
  rows: Sample["rows"];
}

/** Read-only rows. Only those in view are in the page. */
export const DataGrid = memo(function DataGrid({ label, fields, rows }: Props) {
  const text = useText();
  const { scroller, indexes, above, below } = useVirtualRows(rows.length);
  const widths = useMemo(() => fields.map((field, column) => columnWidth(field, column, rows)), [fields, rows]);
  const numeric = fields.map((field) => NUMERIC.test(field.type));
  return (
    <div ref={scroller} className="data-grid" tabIndex={0}>
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        style={{ width: widths.reduce((sum, width) => sum + width, ROW_NUMBER_WIDTH) }}
      >
        <thead>
          <tr>
            <th className="row-number" style={{ width: ROW_NUMBER_WIDTH }} />
            {fields.map((field, column) => (
              <th key={column} className={numeric[column] ? "numeric" : undefined} style={{ width: widths[column] }}>
                <span className="field-name">{field.name}</span>
                <span className="field-type">{field.type}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {above}
          {indexes.map((index) => (
            <tr key={index} aria-rowindex={index + 2} style={{ height: ROW_HEIGHT }}>
              <th className="row-number">{index + 1}</th>
              {rows[index]?.map((value, column) => (
                <Cell key={column} value={value} numeric={numeric[column] ?? false} />
              ))}
            </tr>
          ))}
          {below}
        </tbody>
      </table>
      {rows.length === 0 && <p className="sample-note">{text.preview.noRows}</p>}
    </div>
  );
});
