import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/call";
import { pickFile } from "../backend/native";
import { useAttempt } from "../backend/useAttempt";
import { Dialog } from "../controls/Dialog";
import { TextField } from "../controls/fields";
import { IconButton } from "../controls/IconButton";
import { useLanguage, useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { refreshProject } from "../project/store";
import { showImport, showReport, useImport } from "./store";
import "./imports.css";

const close = () => showImport(undefined);

export function ImportDialog({ initial }: { initial: string }) {
  const { imports: text, dialog, form } = useText();
  const [path, setPath] = useState(initial);
  const [keyring, setKeyring] = useState(false);
  const hasReport = useImport(({ files }) => files !== undefined);
  const { busy, problems, attempt } = useAttempt();

  async function start() {
    showReport(await call("import", { path: path.trim(), keyring, language: useLanguage.getState() }));
    await refreshProject();
  }

  async function browse() {
    setPath((await pickFile?.(text.title)) ?? path);
  }

  return (
    <Dialog title={text.title} size="wide" onCancel={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          attempt(start);
        }}
      >
        <div className="import-path">
          <TextField label={text.path} hint={text.pathHint} value={path} data-initial-focus onChange={setPath} />
          {pickFile && <IconButton icon={FolderOpen} label={form.browse} onClick={() => attempt(browse)} />}
        </div>
        <label className="checkbox">
          <input type="checkbox" checked={keyring} onChange={({ target }) => setKeyring(target.checked)} />
          {text.keyring}
        </label>
        <ProblemNotes problems={problems} />
        <footer>
          {hasReport && (
            <button type="button" className="button apart" onClick={() => showReport()}>
              {text.lastReport}
            </button>
          )}
          <button type="button" className="button" onClick={close}>
            {dialog.cancel}
          </button>
          <button type="submit" className="button primary" disabled={busy || path.trim() === ""}>
            {text.start}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
