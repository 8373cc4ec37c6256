import { useState } from "react";
import { problemsOf } from "../backend/failure";
import { Dialog } from "../controls/Dialog";
import type { Kind } from "../document/drawing";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { createDocument } from "./documents";
import { documentName, documentPath } from "./paths";
import { setNaming } from "./store";

export function NewDocumentDialog({ kind }: { kind: Kind }) {
  const text = useText();
  const [name, setName] = useState("");
  const [problems, setProblems] = useState<Problem[]>([]);
  const path = documentPath(name, kind);
  const named = documentName(path) !== "";
  const close = () => setNaming(undefined);
  return (
    <Dialog title={text.kinds[kind].create} onCancel={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          createDocument(path).then(close, (thrown: unknown) => setProblems(problemsOf(thrown)));
        }}
      >
        <label className="setting">
          <span className="setting-title">{text.project.name}</span>
          <input
            className="input"
            value={name}
            spellCheck={false}
            data-initial-focus
            onChange={(event) => {
              setName(event.target.value);
              setProblems([]);
            }}
          />
        </label>
        <p className="hint">{named ? text.project.savedAs(path) : text.project.nameHint}</p>
        <ProblemNotes problems={problems} />
        <footer>
          <button type="button" className="button" onClick={close}>
            {text.dialog.cancel}
          </button>
          <button type="submit" className="button primary" disabled={!named}>
            {text.project.create}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
