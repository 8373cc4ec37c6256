import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/call";
import { useAttempt } from "../backend/useAttempt";
import { ask, Dialog } from "../controls/Dialog";
import { ChoiceField, TextField } from "../controls/fields";
import { Hint } from "../controls/Prose";
import { useEnvironment } from "../environments/store";
import type { Connection, ProjectTree } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { refreshProject } from "../project/store";
import { AddressFields } from "./AddressFields";
import { ClusterFields } from "./ClusterFields";
import {
  connectionOf,
  draftOf,
  takesPassword,
  withAddress,
  withKind,
  withPasswordMoved,
  withUrl,
  type Draft,
} from "./draft";
import { PasswordFields } from "./PasswordFields";
import { isSameName } from "./project";
import { isServer, SERVER_KINDS, type Kind } from "./url";

const KINDS: Kind[] = [
  "mysql",
  "postgresql",
  "sqlite",
  "sqlserver",
  "oracle",
  "vertica",
  "dameng",
  "hive",
  "hbase",
  "hdfs",
  "s3",
  "kafka",
  "other",
];

interface Props {
  tree: ProjectTree;
  /** Undefined for a new connection. */
  original: Connection | undefined;
  /** What a new connection starts as. */
  kind?: Kind;
  onSaved?: (name: string) => void;
  onClose: () => void;
}

export function ConnectionDialog({ tree, original, kind: firstKind, onSaved, onClose }: Props) {
  const { connections: text, environments, dialog, form, toolbar } = useText();
  const [draft, setDraft] = useState(() => (firstKind ? withKind(draftOf(original), firstKind) : draftOf(original)));
  const saving = useAttempt();
  // Apart from saving, which must not wait for a server that does not answer.
  const testing = useAttempt();
  const [tested, setTested] = useState<{ request: string; server?: string }>();

  // Given another environment, a connection is saved beside the original, which is how one gets its override.
  const replaced = (original?.environment ?? "") === draft.environment ? original : undefined;
  const { connection, password } = connectionOf(draft, original);
  /** The one whose variables fill the URL. */
  const inUse = useEnvironment();
  const environment = connection.environment ?? inUse;
  const request = JSON.stringify([connection, password]);
  const isTaken = tree.connections.some(
    (other) =>
      other.environment === connection.environment &&
      isSameName(other.name, connection.name) &&
      other.name !== replaced?.name,
  );

  function change(changed: Draft) {
    setDraft(changed);
    saving.forget();
  }

  async function test() {
    setTested({ request });
    const server = await call("test_connection", { connection, password, environment });
    setTested({ request, server });
  }

  async function save() {
    await call("save_connection", { connection, password, environment, replaces: replaced?.name });
    await refreshProject();
    onSaved?.(connection.name);
    onClose();
  }

  async function remove({ name, environment }: Connection) {
    const answers = [{ value: "delete", label: dialog.delete }];
    if (!(await ask({ title: text.deleteTitle(name, environment), body: text.deleteBody, answers }))) return;
    await call("delete_connection", { name, environment });
    await refreshProject();
    onClose();
  }

  const kindTitles = {
    sqlite: "SQLite",
    hive: "Hive",
    hbase: "HBase",
    hdfs: "HDFS",
    s3: "S3",
    kafka: "Kafka",
    dameng: text.dameng,
    other: text.otherKind,
  };
  const titleOf = (kind: Kind) => (isServer(kind) && kind !== "dameng" ? SERVER_KINDS[kind].title : kindTitles[kind]);
  return (
    <Dialog size="wide" title={original ? text.editTitle(original.name) : text.add} onCancel={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          saving.attempt(save);
        }}
      >
        <div className="settings connection-form">
          <div className="field-pair">
            <TextField
              label={form.name}
              value={draft.name}
              fault={isTaken ? text.nameTaken : undefined}
              data-initial-focus
              onChange={(name) => change({ ...draft, name })}
            />
            <ChoiceField
              label={text.kind}
              value={draft.address.kind}
              options={KINDS.map((value) => ({ value, label: titleOf(value) }))}
              onChange={(kind) => change(withKind(draft, kind))}
            />
          </div>
          <div className="inline read-only">
            <label className="checkbox setting-title">
              <input
                type="checkbox"
                checked={draft.readOnly}
                onChange={({ target }) => change({ ...draft, readOnly: target.checked })}
              />
              {text.readOnly}
            </label>
            <Hint text={text.readOnlyHint} />
          </div>
          <TextField
            label="URL"
            hint={text.urlHint}
            value={draft.url}
            onChange={(url, wasPasted) =>
              change(wasPasted ? withPasswordMoved(withUrl(draft, url)) : withUrl(draft, url))
            }
            onBlur={() => setDraft(withPasswordMoved(draft))}
          />
          <AddressFields address={draft.address} onChange={(address) => change(withAddress(draft, address))} />
          {takesPassword(draft, original) && <PasswordFields draft={draft} original={original} onChange={change} />}
          <ClusterFields draft={draft} onChange={change} />
          {tree.environments.length > 0 && (
            <ChoiceField
              label={environments.environment}
              hint={original && !replaced ? text.savedBeside : text.environmentHint}
              value={draft.environment}
              options={[
                { value: "", label: text.allEnvironments },
                ...tree.environments.map(({ name }) => ({ value: name, label: name })),
              ]}
              onChange={(environment) => change({ ...draft, environment })}
            />
          )}
        </div>
        <div className="connection-status" role="status">
          {tested?.request === request && <ProblemNotes problems={testing.problems} />}
          {tested?.request === request && tested.server !== undefined && (
            <p className="connected">
              <CircleCheck size={14} />
              {text.connected(tested.server)}
            </p>
          )}
          <ProblemNotes problems={saving.problems} />
        </div>
        <footer>
          {original && (
            <button type="button" className="button" onClick={() => saving.attempt(() => remove(original))}>
              {dialog.delete}
            </button>
          )}
          <button type="button" className="button apart" disabled={testing.busy} onClick={() => testing.attempt(test)}>
            {testing.busy ? text.testing : text.test}
          </button>
          <button type="button" className="button" onClick={onClose}>
            {dialog.cancel}
          </button>
          <button type="submit" className="button primary" disabled={saving.busy || isTaken || !connection.name}>
            {toolbar.save}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
