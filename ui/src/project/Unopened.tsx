import { FileX, Unplug } from "lucide-react";
import { isDesktop } from "../backend/desktop";
import { Placeholder } from "../controls/Placeholder";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { loadFile } from "./changes";
import { switchProject } from "./projects";

/** Why the document at `path`, or without one the project, cannot be opened. */
export function Unopened({ path, problems }: { path?: string; problems: Problem[] }) {
  const text = useText();
  return (
    <Placeholder icon={path ? FileX : Unplug} title={path ? text.project.broken(path) : text.project.unavailable}>
      <div className="open-problems">
        <ProblemNotes problems={problems} />
      </div>
      <div className="inline">
        <button type="button" className="button" onClick={() => (path ? void loadFile(path) : location.reload())}>
          {text.dialog.retry}
        </button>
        {isDesktop && !path && (
          <button type="button" className="button" onClick={() => void switchProject()}>
            {text.project.start.openFolder}
          </button>
        )}
      </div>
    </Placeholder>
  );
}
