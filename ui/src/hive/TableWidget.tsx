import { Check, CircleCheck, CirclePlus, Copy } from "lucide-react";
import { useState } from "react";
import { useTables } from "../connections/listings";
import { Combobox } from "../controls/Combobox";
import { IconButton } from "../controls/IconButton";
import { asLiteral } from "../document/parameters";
import { useDocument } from "../document/store";
import { asText, type WidgetProps } from "../form/schema";
import { useInvalid, useScope } from "../form/scope";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { reportFailure } from "../problems/report";
import { useProject } from "../project/store";
import { sourceName } from "./sourceName";
import { useNamedTable, type NamedTable } from "./table";
import "./hive.css";

const FORMAT_TITLES = { parquet: "Parquet", orc: "ORC", text: "TEXTFILE", iceberg: "Iceberg", hudi: "Hudi" };

/** A Hive table's name, with the tables to choose from and what is known of the chosen one. */
export function TableWidget({ value, onChange, at, label }: WidgetProps) {
  const text = useText().hive;
  const { settings, step, hive } = useScope();
  const { connection, status } = useNamedTable(settings);
  const ofSource = useDocument(({ drawing }) => (hive?.writes ? sourceName(drawing, step) : undefined));
  const connections = connection === undefined ? [] : [connection];
  const listing = connections.map(useTables(connections, { typed: true }))[0];
  const own = useProject((state) => state.tree?.tables);
  // Those of the connection's own database have no prefix, and are found with one too.
  const ofCluster = listing?.answer?.map(({ schema, name, reference }) => ({
    value: asLiteral(reference),
    ...(reference === name && { hint: schema, fullName: `${schema}.${name}` }),
  }));
  const suggestions = listing ? ofCluster : own?.map(({ name }) => ({ value: asLiteral(name) }));
  const name = asText(value);
  const [copied, setCopied] = useState<string>();
  return (
    <>
      <div className="inline">
        <Combobox
          className="mono"
          aria-label={label}
          aria-invalid={useInvalid(at)}
          placeholder={text.search}
          value={name}
          suggestions={suggestions ?? []}
          onChange={(typed) => onChange(typed || undefined)}
        />
        <IconButton
          icon={copied === name ? Check : Copy}
          label={text.copyName}
          disabled={!name}
          onClick={() => void navigator.clipboard.writeText(name).then(() => setCopied(name), reportFailure)}
          onBlur={() => setCopied(undefined)}
        />
      </div>
      {!name && ofSource !== undefined && (
        <button type="button" className="link-button" onClick={() => onChange(ofSource)}>
          {text.nameAfterSource(ofSource)}
        </button>
      )}
      {status && <Status status={status} />}
    </>
  );
}

function Status({ status: { answer, problems: failure } }: { status: NonNullable<NamedTable["status"]> }) {
  const text = useText().hive;
  const { hive, problems, settings } = useScope();
  // The check says the same, once the step has all that it needs.
  const notes = (found: Problem[]) => (
    <ProblemNotes problems={found.filter(({ code }) => !problems.some((known) => known.code === code))} />
  );
  if (failure) return notes(failure);
  if (!answer) return <p className="table-status">{text.checking}</p>;
  if (!answer.exists) {
    if (settings.create === undefined) return <p className="table-status">{text.missing}</p>;
    return (
      <p className="table-status" data-state="new">
        <CirclePlus size={14} />
        {text.willBeCreated}
      </p>
    );
  }
  const refusals = hive?.writes || answer.format === undefined ? answer.problems : [];
  const keys = answer.columns.filter(({ partition }) => partition).map(({ name }) => name);
  return (
    <>
      {answer.format !== undefined && (
        <div className="table-status" data-state={refusals.length > 0 ? "refused" : "exists"}>
          {refusals.length === 0 && <CircleCheck size={14} />}
          <div>
            <p>{text.exists(FORMAT_TITLES[answer.format], answer.columns.length - keys.length)}</p>
            {keys.length > 0 && <p>{text.partitionedBy(keys)}</p>}
            <p className="location">{answer.location}</p>
          </div>
        </div>
      )}
      {notes(refusals)}
    </>
  );
}
