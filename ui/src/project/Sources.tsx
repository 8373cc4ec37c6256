// What the project holds for a pipeline to read: data files and the warehouse's tables.

import { FileSpreadsheet, Map as MapIcon, Table2 } from "lucide-react";
import { draggableFile, draggableTable, FILE_DRAG_TYPE } from "../canvas/dragged";
import { addDropped } from "../canvas/sources";
import { defaultSpot } from "../canvas/viewport";
import { useSpatialTables } from "../connections/listings";
import { notify } from "../controls/Notices";
import { useDocument } from "../document/store";
import type { Table } from "../generated/api";
import { currentText, useText } from "../i18n/language";
import { showTable, useShownTable } from "../preview/table";
import { reportFailure } from "../problems/report";
import { baseName, folderOf } from "./paths";
import { TreeSection, useTreeShape } from "./TreeSection";

const FILES_AT_FIRST = 5;

/** Does what a drop on the canvas does. */
function readInPipeline(path: string): void {
  if (useDocument.getState().path === undefined) {
    notify(currentText().canvas.needsPipeline);
    return;
  }
  const dropped = new DataTransfer();
  dropped.setData(FILE_DRAG_TYPE, path);
  addDropped(dropped, defaultSpot()).catch(reportFailure);
}

export function FileList({ paths }: { paths: string[] }) {
  const text = useText().project;
  const showsAll = useTreeShape((shape) => shape.allFiles);
  const shown = showsAll ? paths : paths.slice(0, FILES_AT_FIRST);
  return (
    <TreeSection name="files" title={text.files}>
      {paths.length === 0 && <p>{text.noFiles}</p>}
      {shown.map((path) => (
        <button
          key={path}
          type="button"
          className="side-item"
          data-file={path}
          onDoubleClick={() => readInPipeline(path)}
          onKeyDown={(event) => event.key === "Enter" && readInPipeline(path)}
          title={text.dragHint(path)}
          {...draggableFile(path)}
        >
          <FileSpreadsheet size={14} className="tree-icon" />
          <span>{baseName(path)}</span>
          <small>{folderOf(path)}</small>
        </button>
      ))}
      {shown.length < paths.length && (
        <button type="button" className="side-item tree-more" onClick={() => useTreeShape.setState({ allFiles: true })}>
          {text.showAll(paths.length)}
        </button>
      )}
    </TreeSection>
  );
}

export function WarehouseList({ tables }: { tables: Table[] }) {
  const text = useText().project;
  const shown = useShownTable();
  const all = [
    ...tables.map(({ name }) => ({ name, spatial: false })),
    ...useSpatialTables(true).map((name) => ({ name, spatial: true })),
  ];
  return (
    <TreeSection name="warehouse" title={text.warehouse}>
      {all.length === 0 && <p>{text.noTables}</p>}
      {all.map(({ name, spatial }) => (
        <button
          key={`${String(spatial)} ${name}`}
          type="button"
          className="side-item"
          title={text.dragHint(name)}
          aria-current={name === shown.name && spatial === shown.spatial}
          onClick={() => showTable(name, { spatial })}
          {...draggableTable({ table: name, role: spatial ? "spatial" : undefined })}
        >
          {spatial ? <MapIcon size={14} className="tree-icon" /> : <Table2 size={14} className="tree-icon" />}
          <span>{name}</span>
        </button>
      ))}
    </TreeSection>
  );
}
