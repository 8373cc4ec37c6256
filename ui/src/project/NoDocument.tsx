import { FileX, Plus, Unplug, Workflow } from "lucide-react";
import { Placeholder } from "../controls/Placeholder";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { askForNewDocument, loadProject, openDocument } from "./documents";
import { useProject } from "./store";

/** Stands in for the canvas: why nothing is open, and what to do about it. */
export function NoDocument() {
  const text = useText();
  const { ready, failure } = useProject();
  if (!ready) return null;
  if (!failure) {
    return (
      <Placeholder icon={Workflow} title={text.project.welcome}>
        <p>{text.project.welcomeHint}</p>
        <button type="button" className="button primary" onClick={() => void askForNewDocument("pipeline")}>
          <Plus size={14} />
          {text.kinds.pipeline.create}
        </button>
      </Placeholder>
    );
  }
  const { path, problems } = failure;
  return (
    <Placeholder icon={path ? FileX : Unplug} title={path ? text.project.broken(path) : text.project.unavailable}>
      <div className="open-problems">
        <ProblemNotes problems={problems} />
      </div>
      <button type="button" className="button" onClick={() => void (path ? openDocument(path) : loadProject())}>
        {text.dialog.retry}
      </button>
    </Placeholder>
  );
}
