import { FolderOpen, Plus, Table2, Workflow } from "lucide-react";
import { useState } from "react";
import { isDesktop } from "../backend/desktop";
import { ConnectionTree } from "../connections/ConnectionTree";
import { IconButton } from "../controls/IconButton";
import { isDirty, useDocument } from "../document/store";
import { useText } from "../i18n/language";
import { showTable, useShownTable } from "../preview/table";
import { reportFailure } from "../problems/report";
import { askForNewDocument, openDocument, switchProject } from "./documents";
import { documentName, folderOf } from "./paths";
import { useProject } from "./store";
import "./project.css";

export function ProjectPane() {
  const text = useText().project;
  const { unsaved } = useText().toolbar;
  const tree = useProject((state) => state.tree);
  const brokenPath = useProject((state) => state.failure?.path);
  const openPath = useDocument((state) => state.path) ?? brokenPath;
  const dirty = useDocument(isDirty);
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
        <IconButton icon={Plus} label={text.newPipeline} onClick={() => void askForNewDocument()} />
      </header>
      <div ref={setScroller} className="scroll side-list project-tree">
        <h3>{text.pipelines}</h3>
        {tree.documents.length === 0 && <p>{text.noPipelines}</p>}
        {tree.documents.map((path) => (
          <button
            key={path}
            type="button"
            className="side-item"
            title={path}
            aria-current={path === openPath}
            onClick={() => void openDocument(path)}
          >
            <Workflow size={14} className="tree-icon" />
            <span>{documentName(path)}</span>
            {path === openPath && dirty && <i className="dirty-mark" title={unsaved} />}
            <small>{folderOf(path)}</small>
          </button>
        ))}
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
