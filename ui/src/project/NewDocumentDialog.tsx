import { useState } from "react";
import { problemsOf } from "../backend/failure";
import { Dialog } from "../controls/Dialog";
import { EMPTY_DRAWING } from "../document/drawing";
import { useDocument } from "../document/store";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { createDocument } from "./documents";
import { documentName, documentPath, withoutExtension } from "./paths";
import { setNaming, type Naming } from "./store";

export function NewDocumentDialog({ naming }: { naming: Naming }) {
  const text = useText();
  const front = useDocument();
  const { kind, drawing } = naming === "copy" ? front : { kind: naming, drawing: EMPTY_DRAWING };
  const [name, setName] = useState(naming === "copy" ? withoutExtension(front.path ?? "") : "");
  const [problems, setProblems] = useState<Problem[]>([]);
  const path = documentPath(name, kind);
  const named = documentName(path) !== "";
  const close = () => setNaming(undefined);
  return (
    <Dialog title={naming === "copy" ? text.project.copyTitle : text.kinds[kind].create} onCancel={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          createDocument(path, drawing).then(close, (thrown: unknown) => setProblems(problemsOf(thrown)));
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
