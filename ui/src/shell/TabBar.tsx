import { CirclePlay, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { useText } from "../i18n/language";
import { closeDocument } from "../project/documents";
import { KindIcon } from "../project/KindIcon";
import { documentName, folderOf, kindOf } from "../project/paths";
import { bringToFront, findTab, hasEdits, useTabs } from "../project/tabs";
import { isRunning, useRuns } from "../runs/store";

const MIDDLE_BUTTON = 1;

function DocumentTab({ path, hasNamesake }: { path: string; hasNamesake: boolean }) {
  const text = useText().toolbar;
  const isFront = useTabs((state) => state.front === path);
  const dirty = useTabs((state) => hasEdits(findTab(path, state)));
  const running = useRuns((runs) => isRunning(runs.get(path) ?? {}));
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isFront) element.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isFront]);
  return (
    <div
      ref={element}
      className="document-tab"
      data-path={path}
      data-front={isFront}
      onAuxClick={(event) => event.button === MIDDLE_BUTTON && void closeDocument(path)}
    >
      <button
        type="button"
        role="link"
        title={path}
        aria-current={isFront && "page"}
        onClick={() => bringToFront(path)}
      >
        {running ? (
          <CirclePlay size={14} className="tab-running" role="img" aria-label={text.running} />
        ) : (
          <KindIcon kind={kindOf(path)} size={14} />
        )}
        <span>{documentName(path)}</span>
        {hasNamesake && <small>{folderOf(path)}</small>}
      </button>
      <button
        type="button"
        className="icon-button"
        aria-label={text.closeNamed(documentName(path))}
        title={text.closeTab}
        onClick={() => void closeDocument(path)}
      >
        {dirty && <i className="dirty-mark" role="img" aria-label={text.unsaved} />}
        <X size={13} />
      </button>
    </div>
  );
}

export function TabBar() {
  const text = useText().toolbar;
  const paths = useTabs(useShallow((state) => state.tabs.map(({ path }) => path)));
  return (
    <nav className="tab-bar" aria-label={text.tabs} onWheel={(event) => event.currentTarget.scrollBy(event.deltaY, 0)}>
      {paths.map((path) => (
        <DocumentTab
          key={path}
          path={path}
          hasNamesake={paths.some((other) => other !== path && documentName(other) === documentName(path))}
        />
      ))}
    </nav>
  );
}
