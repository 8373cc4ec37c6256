import { FolderOpen, Table2 } from "lucide-react";
import { useState } from "react";
import { isDesktop } from "../backend/desktop";
import { ConnectionTree } from "../connections/ConnectionTree";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { showTable, useShownTable } from "../preview/table";
import { reportFailure } from "../problems/report";
import { ScheduleList } from "../schedules/ScheduleList";
import { DocumentList } from "./DocumentList";
import { switchProject } from "./documents";
import { useProject } from "./store";
import "./project.css";

export function ProjectPane() {
  const text = useText().project;
  const tree = useProject((state) => state.tree);
  const shownTable = useShownTable((state) => (state.connection === undefined ? state.name : undefined));
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  if (!tree) return null;
  return (
    <nav className="pane" aria-label={text.title}>
      <header className="pane-header">
        <h2 title={tree.root}>{tree.name}</h2>
        {isDesktop && (
          <IconButton
            icon={FolderOpen}
            label={text.openFolder}
            onClick={() => void switchProject().catch(reportFailure)}
          />
        )}
      </header>
      <div ref={setScroller} className="scroll side-list project-tree">
        <DocumentList kind="pipeline" paths={tree.documents} />
        <DocumentList kind="workflow" paths={tree.documents} />
        <ScheduleList tree={tree} />
        <h3>{text.warehouse}</h3>
        {tree.tables.length === 0 && <p>{text.noTables}</p>}
        {tree.tables.map(({ name }) => (
          <button
            key={name}
            type="button"
            className="side-item"
            title={name}
            aria-current={name === shownTable}
            onClick={() => showTable(name)}
          >
            <Table2 size={14} className="tree-icon" />
            <span>{name}</span>
          </button>
        ))}
        <ConnectionTree key={tree.root} tree={tree} scroller={scroller} />
      </div>
    </nav>
  );
}
