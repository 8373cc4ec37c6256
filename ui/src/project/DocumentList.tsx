import type { Kind } from "../document/drawing";
import { useText } from "../i18n/language";
import { openDocument } from "./documents";
import { KindIcon } from "./KindIcon";
import { documentName, folderOf, kindOf } from "./paths";
import { setNaming } from "./store";
import { findTab, hasEdits, useTabs } from "./tabs";
import { TreeSection } from "./TreeSection";

function DocumentItem({ path }: { path: string }) {
  const text = useText().toolbar;
  const isFront = useTabs((state) => state.front === path);
  const dirty = useTabs((state) => hasEdits(findTab(path, state)));
  return (
    <button
      type="button"
      className="side-item"
      title={path}
      aria-current={isFront}
      onClick={() => void openDocument(path)}
    >
      <KindIcon kind={kindOf(path)} size={14} className="tree-icon" />
      <span>{documentName(path)}</span>
      {dirty && <i className="dirty-mark" title={text.unsaved} aria-hidden />}
      <small>{folderOf(path)}</small>
    </button>
  );
}

/** The project's documents of one kind. */
export function DocumentList({ kind, paths }: { kind: Kind; paths: string[] }) {
  const text = useText().kinds[kind];
  return (
    <TreeSection name={kind} title={text.plural} addLabel={text.create} onAdd={() => setNaming(kind)}>
      {paths
        .filter((path) => kindOf(path) === kind)
        .map((path) => (
          <DocumentItem key={path} path={path} />
        ))}
    </TreeSection>
  );
}
