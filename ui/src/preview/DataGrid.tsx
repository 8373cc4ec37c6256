import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useCallback, useEffect, useMemo, useState } from "react";
import { ROW_HEIGHT, useVirtualRows } from "../controls/useVirtualRows";
import type { Field, Sample } from "../generated/api";
import { useText } from "../i18n/language";
import { GeometryMap } from "../spatial/GeometryMap";
import { geometryColumns } from "../spatial/shapes";
import { useReadableRows } from "../spatial/useReadableRows";
import { isNumeric } from "./profile";
import { shortened, Value } from "./Value";

const ROW_NUMBER_WIDTH = 40;
const CHARACTER_WIDTH = 7.3;
const CELL_PADDING = 18;
const WIDEST_COLUMN = 360;
const MEASURED_ROWS = 100;
const FULL_WIDTH = /[\u2e80-\uffef]/g;

function columnWidth(field: Field, column: number, rows: Sample["rows"]): number {
  const values = rows.slice(0, MEASURED_ROWS).map((row) => (row[column] ?? "NULL").slice(0, 60));
  const characters = Math.max(
    ...[field.name, field.type, ...values].map((text) => text.replace(FULL_WIDTH, "..").length),
  );
  return Math.min(Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING, WIDEST_COLUMN);
}

/** How a step changed a field. */
export type Change = "added" | "retyped";

/** The column whose profile is open. */
export interface Picked {
  name: string;
  renaming?: boolean;
}

interface Props {
  label: string;
  fields: Field[];
  rows: Sample["rows"];
  /** Whether these rows enter the step that is on show. */
  entering?: boolean;
  changes?: ReadonlyMap<string, Change>;
  picked: string | undefined;
  onPick: (picked: Picked) => void;
  /** At a double-click on a row, or a press on its number. */
  onOpen?: (row: number) => void;
}

/** Read-only rows, with a map if they hold geometries. Only the rows and columns near the view are in the page. */
export const DataGrid = memo(function DataGrid({ label, entering, changes, picked, onPick, onOpen, ...sample }: Props) {
  const text = useText().preview;
  const { fields } = sample;
  const rows = useReadableRows(sample);
  const { scroller, indexes, above, below } = useVirtualRows(rows.length);
  const geometries = [...geometryColumns(sample)].map(([column, shapes]) => ({
    field: fields[column]?.name ?? "",
    shapes,
  }));
  // Of the rows that enter, only a column that is asked for takes the room.
  const mapped = geometries.find(({ field }) => field === picked) ?? (entering ? undefined : geometries[0]);
  const [marked, setMarked] = useState<number>();
  const goToRow = useCallback(
    (row: number) => {
      setMarked(row);
      scroller.current?.scrollTo({ top: Math.max(row - 1, 0) * ROW_HEIGHT });
    },
    [scroller],
  );
  const widths = useMemo(() => fields.map((field, column) => columnWidth(field, column, rows)), [fields, rows]);
  const across = useVirtualizer({
    horizontal: true,
    count: fields.length,
    getScrollElement: () => scroller.current,
    estimateSize: (column) => widths[column] ?? 0,
    // A new function here makes it take the widths again.
    getItemKey: useCallback((column: number) => `${column} ${widths[column] ?? 0}`, [widths]),
    overscan: 10,
  });
  // New fields come last, where they would be out of sight. A few come into view together.
  const added = fields.flatMap(({ name }, column) => (changes?.get(name) === "added" ? [column] : []));
  const newest = added[0] === 0 ? undefined : added.slice(0, 3).at(-1);
  const newestEnd = newest && widths.slice(0, newest + 1).reduce((sum, width) => sum + width, ROW_NUMBER_WIDTH);
  useEffect(() => {
    const view = scroller.current;
    if (view && newestEnd) view.scrollLeft = Math.max(view.scrollLeft, newestEnd - view.clientWidth);
  }, [scroller, newestEnd]);
  const items = across.getVirtualItems();
  const before = items[0]?.start ?? 0;
  const after = across.getTotalSize() - (items.at(-1)?.end ?? 0);
  const columns = items.flatMap(({ index, size }) => {
    const field = fields[index];
    if (!field) return [];
    const change = changes?.get(field.name);
    const marks = {
      className: isNumeric(field.type) ? "numeric" : undefined,
      "aria-colindex": index + 2,
      "data-change": change,
      "data-picked": field.name === picked || undefined,
    };
    return [{ ...field, index, size, change, marks }];
  });
  const grid = (
    <div ref={scroller} className={`row-grid ${entering ? "entering-grid" : "data-grid"}`} tabIndex={0}>
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        aria-colcount={fields.length + 1}
        style={{ width: across.getTotalSize() + ROW_NUMBER_WIDTH }}
      >
        <thead>
          <tr>
            <th className="row-number" style={{ width: ROW_NUMBER_WIDTH }} />
            {before > 0 && <th aria-hidden style={{ width: before }} />}
            {columns.map(({ name, type, index, size, change, marks }) => (
              <th key={index} {...marks} style={{ width: size }}>
                <button
                  type="button"
                  title={change ? text.changes[change] : text.profile.open}
                  aria-expanded={name === picked}
                  onClick={() => onPick({ name })}
                  onDoubleClick={() => onPick({ name, renaming: true })}
                  onKeyDown={({ key }) => {
                    if (key === "F2") onPick({ name, renaming: true });
                  }}
                >
                  <span className="field-name">{name}</span>
                  <span className="field-type">{type}</span>
                </button>
              </th>
            ))}
            {after > 0 && <th aria-hidden style={{ width: after }} />}
          </tr>
        </thead>
        <tbody>
          {above}
          {indexes.map((row) => (
            <tr
              key={row}
              aria-rowindex={row + 2}
              data-marked={(mapped && row === marked) || undefined}
              style={{ height: ROW_HEIGHT }}
              onClick={mapped && (() => setMarked(row))}
              onDoubleClick={onOpen && (() => onOpen(row))}
            >
              <th className="row-number">
                {onOpen ? (
                  <button type="button" className="link-button" onClick={() => onOpen(row)}>
                    {row + 1}
                  </button>
                ) : (
                  row + 1
                )}
              </th>
              {before > 0 && <th aria-hidden />}
              {columns.map(({ index, marks }) => {
                const value = rows[row]?.[index] ?? null;
                return (
                  <td key={index} {...marks} title={value && value.length > 20 ? shortened(value) : undefined}>
                    <Value value={value} />
                  </td>
                );
              })}
            </tr>
          ))}
          {below}
        </tbody>
      </table>
      {rows.length === 0 && <p className="sample-note">{text.noRows}</p>}
    </div>
  );
  return (
    <div className="sample-rows">
      {grid}
      {mapped && <GeometryMap {...mapped} marked={marked} onMark={goToRow} />}
    </div>
  );
});
