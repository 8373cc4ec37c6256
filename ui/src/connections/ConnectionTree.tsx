import { useVirtualizer } from "@tanstack/react-virtual";
import { RefreshCw } from "lucide-react";
import { useCallback, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "../controls/IconButton";
import type { Connection, ProjectTree } from "../generated/api";
import { useText } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { refreshProject } from "../project/store";
import { TreeHeading } from "../project/TreeHeading";
import { ConnectionDialog } from "./ConnectionDialog";
import { TreeRow } from "./TreeRow";
import { useTreeRows, type Row } from "./useTreeRows";
import "./connections.css";

const ROW_HEIGHT = 22;

/** The last section of the project pane, whose `scroller` it shares. */
export function ConnectionTree({ tree, scroller }: { tree: ProjectTree; scroller: HTMLElement | null }) {
  const text = useText().connections;
  const [filter, setFilter] = useState("");
  const [editing, setEditing] = useState<{ original?: Connection }>();
  const rows = useTreeRows(tree.connections, filter);
  const isBrowsing = rows.some(({ depth }) => depth > 0);
  return (
    <section aria-label={text.title}>
      <header className="connections-header">
        <TreeHeading title={text.title} addLabel={text.add} onAdd={() => setEditing({})}>
          {isBrowsing && (
            <IconButton
              icon={RefreshCw}
              label={text.reload}
              onClick={() => void refreshProject().catch(reportFailure)}
            />
          )}
        </TreeHeading>
        {isBrowsing && (
          <input
            className="input"
            aria-label={text.filter}
            placeholder={text.filter}
            value={filter}
            spellCheck={false}
            data-own-undo
            onChange={(event) => setFilter(event.target.value)}
            onKeyDown={(event) => event.key === "Escape" && setFilter("")}
          />
        )}
      </header>
      {rows.length === 0 && <p>{text.none}</p>}
      <RowsInView rows={rows} scroller={scroller} onEdit={(original) => setEditing({ original })} />
      {editing && <ConnectionDialog tree={tree} original={editing.original} onClose={() => setEditing(undefined)} />}
    </section>
  );
}

interface RowsProps {
  rows: Row[];
  scroller: HTMLElement | null;
  onEdit: (connection: Connection) => void;
}

/** Its own component, so that scrolling does not build the rows again. */
function RowsInView({ rows, scroller, onEdit }: RowsProps) {
  const list = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  // Whatever moves the list, such as a new pipeline above it, also gives it new rows.
  useLayoutEffect(() => setTop(list.current?.offsetTop ?? 0), [rows]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    overscan: 20,
  });
  const items = virtual.getVirtualItems();
  return (
    <div ref={list} style={{ height: virtual.getTotalSize(), paddingTop: (items[0]?.start ?? top) - top }}>
      {items.map(({ key, index }) => {
        const row = rows[index];
        return (
          <div key={key} ref={virtual.measureElement} data-index={index}>
            {row && <TreeRow row={row} onEdit={onEdit} />}
          </div>
        );
      })}
    </div>
  );
}
