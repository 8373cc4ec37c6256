import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { Dialog } from "../controls/Dialog";
import { FilterBox } from "../controls/FilterBox";
import { Hint, Prose } from "../controls/Prose";
import { Segments } from "../controls/Segments";
import type { ImportedFile } from "../generated/api";
import { useText } from "../i18n/language";
import { SeverityIcon } from "../problems/ProblemList";
import { reportFailure } from "../problems/report";
import { openDocument } from "../project/documents";
import { kindOf } from "../project/paths";
import { showImport } from "./store";
import "./imports.css";

const GROUPS = ["all", "faulty", "noted", "clean"] as const;

type Group = (typeof GROUPS)[number];

const close = () => showImport(undefined);

function faultsOf({ error, unsupported }: ImportedFile): string[] {
  return error ? [error] : unsupported.map(({ step, type, reason }) => `${step} (${type}): ${reason}`);
}

function groupOf(file: ImportedFile): Group {
  return faultsOf(file).length > 0 ? "faulty" : file.notes.length > 0 ? "noted" : "clean";
}

/** What needs work comes first, and workflows before the pipelines that they run. */
function rankOf(file: ImportedFile): number {
  return GROUPS.indexOf(groupOf(file)) * 2 + Number(kindOf(file.document ?? "") === "pipeline");
}

function FileReport({ file, isUnfolded }: { file: ImportedFile; isUnfolded: boolean }) {
  const text = useText().imports;
  const { source, document, notes } = file;
  const faults = faultsOf(file);
  return (
    <li data-group={groupOf(file)}>
      {faults.length > 0 ? <SeverityIcon severity="error" /> : <CircleCheck size={14} />}
      {document ? (
        <button
          type="button"
          className="link-button"
          title={source}
          onClick={() => void openDocument(document).then(close, reportFailure)}
        >
          {document}
        </button>
      ) : (
        <span>{source}</span>
      )}
      {faults.map((fault, index) => (
        <p key={index} className="problem-note error">
          <span>
            <Prose text={fault} />
          </span>
        </p>
      ))}
      {notes.length > 0 && (
        <details open={isUnfolded}>
          <summary>{text.notes(notes.length)}</summary>
          {notes.map((note, index) => (
            <Hint key={index} text={note} />
          ))}
        </details>
      )}
    </li>
  );
}

/** More files than this get a filter, and their notes are folded. */
const FEW = 5;

export function ImportReport({ files }: { files: ImportedFile[] }) {
  const text = useText().imports;
  const [group, setGroup] = useState<Group>("all");
  const [filter, setFilter] = useState("");
  const phrase = filter.trim().toLowerCase();
  const within = (wanted: Group) => files.filter((file) => wanted === "all" || groupOf(file) === wanted);
  const shown = within(group)
    .filter((file) =>
      [file.source, file.document, ...faultsOf(file), ...file.notes].join("\n").toLowerCase().includes(phrase),
    )
    .sort((a, b) => rankOf(a) - rankOf(b));
  const isLong = files.length > FEW;
  return (
    <Dialog title={text.report} size="large" onCancel={close}>
      <p role="status">{text.summary(files.length - within("faulty").length, files.length)}</p>
      {isLong && (
        <div className="import-tools">
          <Segments
            label={text.show}
            value={group}
            options={GROUPS.map((value) => ({ value, label: `${text.groups[value]} ${within(value).length}` }))}
            onChange={setGroup}
          />
          <FilterBox label={text.filter} value={filter} onChange={setFilter} />
        </div>
      )}
      <ul className="import-report">
        {shown.map((file) => (
          <FileReport key={file.source} file={file} isUnfolded={!isLong || group === "noted" || phrase !== ""} />
        ))}
      </ul>
      <footer>
        <span className="apart hint">{text.comeBack}</span>
        <button type="button" className="button primary" data-initial-focus onClick={close}>
          {text.close}
        </button>
      </footer>
    </Dialog>
  );
}
