import type { Kind } from "../document/drawing";
import { isDirty, useDocument } from "../document/store";
import { useText } from "../i18n/language";
import { askForNewDocument, openDocument } from "./documents";
import { KindIcon } from "./KindIcon";
import { documentName, folderOf, kindOf } from "./paths";
import { useProject } from "./store";
import { TreeHeading } from "./TreeHeading";

/** The project's documents of one kind. */
export function DocumentList({ kind, paths }: { kind: Kind; paths: string[] }) {
  const { kinds, toolbar } = useText();
  const brokenPath = useProject((state) => state.failure?.path);
  const openPath = useDocument((state) => state.path) ?? brokenPath;
  const dirty = useDocument(isDirty);
  return (
    <>
      <TreeHeading
        title={kinds[kind].plural}
        addLabel={kinds[kind].create}
        onAdd={() => void askForNewDocument(kind)}
      />
      {paths
        .filter((path) => kindOf(path) === kind)
        .map((path) => (
          <button
            key={path}
            type="button"
            className="side-item"
            title={path}
            aria-current={path === openPath}
            onClick={() => void openDocument(path)}
          >
            <KindIcon kind={kind} size={14} className="tree-icon" />
            <span>{documentName(path)}</span>
            {path === openPath && dirty && <i className="dirty-mark" title={toolbar.unsaved} />}
            <small>{folderOf(path)}</small>
          </button>
        ))}
    </>
  );
}
