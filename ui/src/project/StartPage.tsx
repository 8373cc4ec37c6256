import { Folder, FolderOpen, GraduationCap, Import } from "lucide-react";
import type { ReactNode } from "react";
import { isDesktop } from "../backend/desktop";
import { useText } from "../i18n/language";
import { showImport } from "../imports/store";
import { KeyCaps } from "../shell/KeyCaps";
import { KEYS } from "../shell/keys";
import { showOverlay } from "../shell/overlays";
import { openDocument } from "./documents";
import { KindIcon } from "./KindIcon";
import { baseName, documentName, folderOf, kindOf } from "./paths";
import { switchProject, switchToSamples } from "./projects";
import { setNaming, useProject } from "./store";
import "./start.css";

interface EntryProps {
  name: string;
  icon: ReactNode;
  title: string;
  detail: string;
  onClick: () => unknown;
}

function Entry({ name, icon, title, detail, onClick }: EntryProps) {
  return (
    <button type="button" className="start-entry" data-start={name} title={detail} onClick={onClick}>
      {icon}
      <strong>{title}</strong>
      <small>{detail}</small>
    </button>
  );
}

function Beginnings() {
  const { imports, kinds, project } = useText();
  const text = project.start;
  const hasProject = useProject((state) => state.tree !== undefined);
  return (
    <section className="start-cards" aria-label={text.begin}>
      {hasProject &&
        (["pipeline", "workflow"] as const).map((kind) => (
          <Entry
            key={kind}
            name={kind}
            icon={<KindIcon kind={kind} size={18} />}
            title={kinds[kind].create}
            detail={text[`${kind}Hint`]}
            onClick={() => setNaming(kind)}
          />
        ))}
      {hasProject && (
        <Entry
          name="import"
          icon={<Import size={18} />}
          title={imports.open}
          detail={imports.hint}
          onClick={() => showImport("")}
        />
      )}
      {isDesktop && (
        <>
          <Entry
            name="samples"
            icon={<GraduationCap size={18} />}
            title={text.samples}
            detail={text.samplesHint}
            onClick={switchToSamples}
          />
          <Entry
            name="folder"
            icon={<FolderOpen size={18} />}
            title={text.openFolder}
            detail={text.folderHint}
            onClick={() => switchProject()}
          />
        </>
      )}
    </section>
  );
}

export function StartPage() {
  const { project, toolbar } = useText();
  const text = project.start;
  const { tree, recent } = useProject();
  const others = recent.filter((folder) => folder !== tree?.root);
  return (
    <main className="start-page" aria-label={text.title}>
      <div>
        <header>
          <img src="/icon.svg" alt="" width={44} height={44} />
          <h1>Samovar</h1>
          <p>{text.tagline}</p>
        </header>
        <Beginnings />
        <div className="start-lists">
          {tree && (
            <section>
              <h2>{text.documents(tree.name)}</h2>
              {tree.documents.length === 0 && <p>{text.noDocuments}</p>}
              <div>
                {tree.documents.map((path) => (
                  <Entry
                    key={path}
                    name="document"
                    icon={<KindIcon kind={kindOf(path)} size={14} />}
                    title={documentName(path)}
                    detail={folderOf(path)}
                    onClick={() => openDocument(path)}
                  />
                ))}
              </div>
            </section>
          )}
          {isDesktop && (
            <section>
              <h2>{text.recent}</h2>
              {others.length === 0 && <p>{text.noRecent}</p>}
              <div>
                {others.map((folder) => (
                  <Entry
                    key={folder}
                    name="recent"
                    icon={<Folder size={14} />}
                    title={baseName(folder)}
                    detail={folder}
                    onClick={() => switchProject(folder)}
                  />
                ))}
              </div>
            </section>
          )}
        </div>
        <footer>
          <button type="button" onClick={() => showOverlay("commands")}>
            {toolbar.commands.title} <KeyCaps keys={KEYS.commands} />
          </button>
          <button type="button" onClick={() => showOverlay("shortcuts")}>
            {toolbar.shortcuts} <KeyCaps keys={KEYS.shortcuts} />
          </button>
        </footer>
      </div>
    </main>
  );
}
