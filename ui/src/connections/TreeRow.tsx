import {
  ChevronDown,
  ChevronRight,
  Database,
  DatabaseZap,
  Folder,
  FolderTree,
  HardDrive,
  KeyRound,
  Lock,
  MessagesSquare,
  Pencil,
  Plus,
  RadioTower,
  Rows3,
  Send,
  Table2,
  Warehouse,
} from "lucide-react";
import { lookUp } from "../backend/records";
import { draggableTable } from "../canvas/dragged";
import { useStepType } from "../catalog/store";
import { IconButton } from "../controls/IconButton";
import { useDocument } from "../document/store";
import type { Connection } from "../generated/api";
import { useText } from "../i18n/language";
import { formatCount } from "../i18n/numbers";
import { appendStep } from "../palette/adding";
import { showTable, useShownTable } from "../preview/table";
import { ProblemNotes } from "../problems/ProblemList";
import { readerOf, writerOf } from "./readers";
import type { Branch, Row } from "./useTreeRows";

const INDENT = 10;

const ICONS = {
  database: Database,
  unknown: Database,
  hive: Warehouse,
  kafka: RadioTower,
  hbase: Rows3,
  store: HardDrive,
};

type RowOf<Kind> = Extract<Row, { kind: Kind }>;

export function TreeRow({ row, onEdit }: { row: Row; onEdit: (connection: Connection) => void }) {
  const text = useText().connections;
  const style = { paddingLeft: row.depth * INDENT };
  switch (row.kind) {
    case "connection":
      return <ConnectionRow row={row} onEdit={() => onEdit(row.connection)} />;
    case "schema":
      return (
        <div className="tree-row" style={style} data-schema={row.name}>
          <button type="button" className="side-item" aria-expanded={row.branch.open} onClick={row.branch.toggle}>
            <Chevron branch={row.branch} />
            <Folder size={14} className="tree-icon" />
            <span title={row.name}>{row.name}</span>
            <small>{formatCount(row.tables)}</small>
          </button>
        </div>
      );
    case "table":
      return <TableRow row={row} />;
    case "column": {
      const { name, type, declared, key, required } = row.column;
      const [KeyIcon, keyName] = row.isHive ? [FolderTree, text.partitionKey] : [KeyRound, text.primaryKey];
      const facts = [`${declared} → ${type}`, key && keyName, required && !row.isHive && text.required].filter(Boolean);
      return (
        <div className="tree-row" style={style} data-column={name}>
          <div className="side-item" title={[name, ...facts].join("\n")}>
            <i className="chevron">{key && <KeyIcon size={11} role="img" aria-label={keyName} />}</i>
            <span>{name}</span>
            <small>{declared || type}</small>
          </div>
        </div>
      );
    }
    case "note":
      return <p style={{ marginLeft: style.paddingLeft }}>{text.notes[row.note]}</p>;
    case "failure":
      return (
        <div className="tree-failure" style={style}>
          <ProblemNotes problems={row.problems} />
        </div>
      );
  }
}

function Chevron({ branch }: { branch: Branch | undefined }) {
  return <i className="chevron">{branch && (branch.open ? <ChevronDown size={12} /> : <ChevronRight size={12} />)}</i>;
}

function ConnectionRow({ row, onEdit }: { row: RowOf<"connection">; onEdit: () => void }) {
  const { connection, role, used, branch } = row;
  const Icon = ICONS[role];
  const text = useText().connections;
  return (
    <div className={used ? "tree-row" : "tree-row unused"} data-connection={connection.name}>
      <button
        type="button"
        className="side-item"
        title={[connection.url, connection.read_only && text.readOnly, !used && text.unused].filter(Boolean).join("\n")}
        aria-expanded={branch?.open}
        onClick={branch?.toggle ?? onEdit}
      >
        <Chevron branch={branch} />
        <Icon size={14} className="tree-icon" />
        <span>{connection.name}</span>
        {connection.read_only && <Lock size={11} className="tree-lock" role="img" aria-label={text.readOnly} />}
        <small>{connection.environment}</small>
      </button>
      <IconButton icon={Pencil} label={text.edit} className="tree-tool" onClick={onEdit} />
    </div>
  );
}

function TableRow({ row: { name, place, role, writable, branch, depth } }: { row: RowOf<"table"> }) {
  const { connections: text, kafka, hbase } = useText();
  const isTopic = role === "kafka";
  const hive = { addInput: text.addHiveInput, addOutput: text.addHiveOutput };
  const labels = lookUp({ kafka, hbase, hive }, role ?? "");
  const writer = writable ? writerOf({ ...place, role }) : undefined;
  const reader = readerOf({ ...place, role });
  const input = useStepType(reader.type);
  const output = useStepType(writer?.type);
  const hasDocument = useDocument((state) => state.path !== undefined);
  const isShown = useShownTable((shown) => shown.connection === place.connection && shown.name === place.table);
  const Icon = isTopic ? MessagesSquare : Table2;
  return (
    <div className="tree-row" style={{ paddingLeft: depth * INDENT }} data-table={place.table} aria-current={isShown}>
      {branch ? (
        <button type="button" aria-label={text.columnsOf(name)} aria-expanded={branch.open} onClick={branch.toggle}>
          <Chevron branch={branch} />
        </button>
      ) : (
        <Chevron branch={undefined} />
      )}
      <button
        type="button"
        className="side-item"
        title={place.table}
        {...draggableTable({ ...place, role })}
        onClick={() => showTable(place.table, { connection: place.connection })}
      >
        <Icon size={14} className="tree-icon" />
        <span>{name}</span>
      </button>
      {input && hasDocument && (
        <IconButton
          icon={Plus}
          label={(labels ?? text).addInput}
          className="tree-tool"
          onClick={() => appendStep(input, { name, settings: reader.settings })}
        />
      )}
      {writer && output && labels && hasDocument && (
        <IconButton
          icon={isTopic ? Send : DatabaseZap}
          label={labels.addOutput}
          className="tree-tool"
          onClick={() => appendStep(output, { name, settings: writer.settings })}
        />
      )}
    </div>
  );
}
