import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/call";
import { pickFile } from "../backend/native";
import { useAttempt } from "../backend/useAttempt";
import { Dialog } from "../controls/Dialog";
import { TextField } from "../controls/fields";
import { IconButton } from "../controls/IconButton";
import { Prose } from "../controls/Prose";
import type { ImportedFile } from "../generated/api";
import { useLanguage, useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { reportFailure } from "../problems/report";
import { openDocument } from "../project/documents";
import { refreshProject } from "../project/store";
import { showImport } from "./store";
import "./imports.css";

const close = () => showImport(undefined);

function FileReport({ file: { source, document, error, unsupported, notes } }: { file: ImportedFile }) {
  return (
    <li>
      {document ? (
        <button type="button" className="button" onClick={() => void openDocument(document).then(close, reportFailure)}>
          {document}
        </button>
      ) : (
        <code>{source}</code>
      )}
      {error && (
        <p className="problem-note error">
          <span>
            <Prose text={error} />
          </span>
        </p>
      )}
      {unsupported.map(({ step, reason }) => (
        <p key={step} className="problem-note error">
          <span>
            <Prose text={`${step}: ${reason}`} />
          </span>
        </p>
      ))}
      {notes.map((note, index) => (
        <p key={index} className="hint">
          <Prose text={note} />
        </p>
      ))}
    </li>
  );
}

function Report({ files }: { files: ImportedFile[] }) {
  const text = useText().imports;
  const whole = files.filter((file) => !file.error && file.unsupported.length === 0);
  return (
    <>
      <p role="status">{text.summary(whole.length, files.length)}</p>
      <ul className="import-report">
        {files.map((file) => (
          <FileReport key={file.source} file={file} />
        ))}
      </ul>
      <footer>
        <button type="button" className="button primary" autoFocus onClick={close}>
          {text.close}
        </button>
      </footer>
    </>
  );
}

export function ImportDialog({ initial }: { initial: string }) {
  const { imports: text, dialog, form } = useText();
  const [path, setPath] = useState(initial);
  const [keyring, setKeyring] = useState(false);
  const [files, setFiles] = useState<ImportedFile[]>();
  const { busy, problems, attempt } = useAttempt();

  async function start() {
    setFiles(await call("import", { path: path.trim(), keyring, language: useLanguage.getState() }));
    await refreshProject();
  }

  async function browse() {
    setPath((await pickFile?.(text.title)) ?? path);
  }

  return (
    <Dialog title={text.title} size="wide" onCancel={close}>
      {files ? (
        <Report files={files} />
      ) : (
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
            <button type="button" className="button" onClick={close}>
              {dialog.cancel}
            </button>
            <button type="submit" className="button primary" disabled={busy || path.trim() === ""}>
              {text.start}
            </button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}
