import { ArrowUp, ListPlus, Plus, X } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";

interface Props<Row> {
  rows: Row[];
  onChange: (rows: Row[]) => void;
  blank: Row;
  /** Draws a row. `change` replaces it. */
  children: (row: Row, change: (row: Row) => void, index: number) => ReactNode;
  onAddAll?: () => void;
}

export function movedUp<Row>(rows: Row[], index: number): Row[] {
  return rows.toSpliced(index - 1, 2, ...rows.slice(index - 1, index + 1).reverse());
}

/** Rows that can be added, reordered and removed. */
export function RowList<Row>({ rows, onChange, blank, children, onAddAll }: Props<Row>) {
  const text = useText().form;
  const list = useRef<HTMLOListElement>(null);

  function add() {
    flushSync(() => onChange([...rows, blank]));
    list.current?.lastElementChild?.querySelector<HTMLElement>("input, select, [contenteditable]")?.focus();
  }

  return (
    <div className="row-list">
      <ol ref={list}>
        {rows.map((row, index) => (
          <li key={index}>
            <div className="row-content">{children(row, (changed) => onChange(rows.with(index, changed)), index)}</div>
            <IconButton
              icon={ArrowUp}
              label={text.moveUp}
              className="row-tool"
              disabled={index === 0}
              onClick={() => onChange(movedUp(rows, index))}
            />
            <IconButton
              icon={X}
              label={text.remove}
              className="row-tool"
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </li>
        ))}
      </ol>
      <div className="inline">
        <button type="button" className="link-button" onClick={add}>
          <Plus size={13} />
          {text.add}
        </button>
        {onAddAll && (
          <button type="button" className="link-button" onClick={onAddAll}>
            <ListPlus size={13} />
            {text.addAll}
          </button>
        )}
      </div>
    </div>
  );
}
