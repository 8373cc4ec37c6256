import { Plus, X } from "lucide-react";
import type { ClipboardEvent } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "../controls/IconButton";
import { ROW_HEIGHT, useVirtualRows } from "../controls/useVirtualRows";
import { useText } from "../i18n/language";
import { asGrid, columnsOf, parseCells, pasteCells } from "./gridColumns";
import { asText, type WidgetProps } from "./schema";
import { isWithin, useScope } from "./scope";

/** Rows that are typed in, or pasted from a spreadsheet. */
export function GridWidget({ value, onChange, at, label }: WidgetProps) {
  const text = useText().form;
  const { settings, setSettings, problems } = useScope();
  const columns = columnsOf(settings);
  const rows = asGrid(value);
  const { scroller, indexes, above, below } = useVirtualRows(rows.length);

  function paste(event: ClipboardEvent, y: number, x: number) {
    const clipboard = event.clipboardData.getData("text/plain");
    if (columns.length > 0 && !/[\t\n]/.test(clipboard)) return;
    event.preventDefault();
    setSettings(pasteCells(settings, at, parseCells(clipboard), y, x));
  }

  function setCell(y: number, x: number, cell: string | null) {
    const row = rows[y] ?? [];
    const length = Math.max(columns.length, row.length);
    const changed = Array.from({ length }, (_cell, column) => (column === x ? cell : (row[column] ?? null)));
    onChange(rows.toSpliced(y, 1, changed));
  }

  function addRow() {
    flushSync(() => onChange([...rows, columns.map(() => null)]));
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
    scroller.current?.querySelector<HTMLElement>(`[data-row="${rows.length}"] input`)?.focus();
  }

  if (columns.length === 0 || rows.length === 0) {
    return (
      <>
        <textarea
          className="input paste-target"
          aria-label={label}
          placeholder={columns.length === 0 ? text.pasteHere : text.pasteRows}
          value=""
          onChange={({ target }) => {
            if (columns.length > 0) flushSync(() => setCell(0, 0, target.value));
            scroller.current?.querySelector("input")?.focus();
          }}
          onPaste={(event) => paste(event, 0, 0)}
        />
        {columns.length > 0 && <AddRow onClick={addRow} />}
      </>
    );
  }

  return (
    <>
      <div ref={scroller} className="cell-grid" title={text.gridHint}>
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column}>{column}</th>
              ))}
              <th className="cell-tool" />
            </tr>
          </thead>
          <tbody>
            {above}
            {indexes.map((y) => (
              <tr key={y} data-row={y} style={{ height: ROW_HEIGHT }}>
                {columns.map((column, x) => {
                  const cell = rows[y]?.[x] ?? null;
                  const faulty = problems.some((each) => each.at === `${at}/${y}` || isWithin(each, `${at}/${y}/${x}`));
                  return (
                    <td key={x}>
                      <input
                        aria-label={text.cell(column, y + 1)}
                        aria-invalid={faulty}
                        placeholder={cell === null ? "NULL" : undefined}
                        value={asText(cell)}
                        spellCheck={false}
                        onChange={(event) => setCell(y, x, event.target.value)}
                        onPaste={(event) => paste(event, y, x)}
                        onKeyDown={(event) => {
                          if (event.key === "Backspace" && cell === "" && !event.repeat) setCell(y, x, null);
                        }}
                      />
                    </td>
                  );
                })}
                <td className="cell-tool">
                  <IconButton
                    icon={X}
                    label={text.removeRow}
                    tabIndex={-1}
                    onClick={() => onChange(rows.toSpliced(y, 1))}
                  />
                </td>
              </tr>
            ))}
            {below}
          </tbody>
        </table>
      </div>
      <AddRow onClick={addRow} />
    </>
  );
}

function AddRow({ onClick }: { onClick: () => void }) {
  return (
    <button type="button" className="link-button" onClick={onClick}>
      <Plus size={13} />
      {useText().form.addRow}
    </button>
  );
}
