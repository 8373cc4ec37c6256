import { LifeBuoy, TriangleAlert, X } from "lucide-react";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { keepEdits, loadFile } from "./changes";
import { closeDocument, saveDocument } from "./documents";
import { frontTab, hasEdits, updateTab, useTabs } from "./tabs";

function Choice({ label, onClick }: { label: string; onClick: () => unknown }) {
  return (
    <button type="button" className="button" onClick={onClick}>
      {label}
    </button>
  );
}

/** Says how the front document stands to its file, when the user has something to decide. */
export function FileBar() {
  const { project, toolbar, dialog } = useText();
  const text = project.file;
  const tab = useTabs(frontTab);
  if (!tab?.document) return null;
  const { path, found, stamp, isRecovered } = tab;
  if (found === null) {
    return (
      <div className="file-bar warning" role="status">
        <TriangleAlert size={14} />
        <p>{text.deleted}</p>
        <Choice label={toolbar.closeTab} onClick={() => closeDocument(path)} />
        <Choice label={text.restore} onClick={() => saveDocument(path)} />
      </div>
    );
  }
  if (!hasEdits(tab)) return null;
  if (found !== stamp) {
    return (
      <div className="file-bar warning" role="status">
        <TriangleAlert size={14} />
        <p>{isRecovered ? text.recoveredChanged : text.changed}</p>
        <Choice label={text.load} onClick={() => loadFile(path)} />
        <Choice label={text.keep} onClick={() => keepEdits(tab)} />
      </div>
    );
  }
  if (!isRecovered) return null;
  return (
    <div className="file-bar" role="status">
      <LifeBuoy size={14} />
      <p>{text.recovered}</p>
      <Choice label={text.discard} onClick={() => loadFile(path)} />
      <IconButton icon={X} label={dialog.dismiss} onClick={() => updateTab(path, { isRecovered: false })} />
    </div>
  );
}
