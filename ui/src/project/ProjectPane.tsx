import { FolderOpen } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { isDesktop } from "../backend/desktop";
import { ConnectionTree } from "../connections/ConnectionTree";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { ScheduleList } from "../schedules/ScheduleList";
import { DocumentList } from "./DocumentList";
import { switchProject } from "./projects";
import { FileList, WarehouseList } from "./Sources";
import { useProject } from "./store";
import { useTreeShape } from "./TreeSection";
import "./project.css";

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  if (event.defaultPrevented || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("button.side-item")];
  const index = rows.indexOf(event.target as HTMLElement);
  if (index < 0) return;
  event.preventDefault();
  rows[index + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}

export function ProjectPane() {
  const text = useText().project;
  const tree = useProject((state) => state.tree);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  // Folding moves the list of connections, which finds its place again when it is drawn.
  useTreeShape();
  if (!tree) return null;
  return (
    <nav className="pane" aria-label={text.title}>
      <header className="pane-header">
        <h2 title={tree.root}>{tree.name}</h2>
        {isDesktop && (
          <IconButton icon={FolderOpen} label={text.start.openFolder} onClick={() => void switchProject()} />
        )}
      </header>
      <div ref={setScroller} className="scroll side-list project-tree" onKeyDown={moveFocus}>
        <DocumentList kind="pipeline" paths={tree.documents} />
        <DocumentList kind="workflow" paths={tree.documents} />
        <ScheduleList tree={tree} />
        <FileList paths={tree.files} />
        <WarehouseList tables={tree.tables} />
        <ConnectionTree tree={tree} scroller={scroller} />
      </div>
    </nav>
  );
}
