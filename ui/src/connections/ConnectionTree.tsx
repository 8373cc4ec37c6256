import { RefreshCw } from "lucide-react";
import { useState } from "react";
import { FilterBox } from "../controls/FilterBox";
import { IconButton } from "../controls/IconButton";
import { useVirtualLines } from "../controls/useVirtualLines";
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
        {isBrowsing && <FilterBox label={text.filter} value={filter} onChange={setFilter} />}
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
  const { items, measure, list } = useVirtualLines(rows, scroller, ROW_HEIGHT);
  return (
    <div {...list}>
      {items.map(({ key, index }) => {
        const row = rows[index];
        return (
          <div key={key} ref={measure} data-index={index}>
            {row && <TreeRow row={row} onEdit={onEdit} />}
          </div>
        );
      })}
    </div>
  );
}
