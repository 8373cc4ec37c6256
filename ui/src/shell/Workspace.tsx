import { Group, Panel, Separator } from "react-resizable-panels";
import type { ReactNode } from "react";
import { Canvas } from "../canvas/Canvas";
import { useDocument } from "../document/store";
import { Inspector } from "../inspector/Inspector";
import { Palette } from "../palette/Palette";
import { useShownTable } from "../preview/table";
import { FileBar } from "../project/FileBar";
import { ProjectPane } from "../project/ProjectPane";
import { StartPage } from "../project/StartPage";
import { frontTab, useTabs } from "../project/tabs";
import { Unopened } from "../project/Unopened";
import { Dock } from "./Dock";
import { Guarded } from "./Guarded";
import { usePane } from "./panes";
import { DOCK_SIZE, dockPanel, sidebarPanel, type Region } from "./regions";

function Part({ region, children }: { region: Region; children: ReactNode }) {
  return (
    <div className="pane" data-region={region}>
      <Guarded>{children}</Guarded>
    </div>
  );
}

function FrontPage() {
  const path = useTabs((state) => state.front);
  const failure = useTabs((state) => frontTab(state)?.failure);
  if (path === undefined) return <StartPage />;
  if (failure) return <Unopened path={path} problems={failure} />;
  return (
    <>
      <FileBar />
      <div className="canvas-holder">
        <Canvas key={path} />
      </div>
    </>
  );
}

/** The panes of an open project. Those that only a document fills are left out while there is none. */
export function Workspace() {
  const hasDocument = useDocument((state) => state.path !== undefined);
  const showsTable = useShownTable((table) => table.name !== undefined);
  const showsHistory = usePane((pane) => pane === "history");
  return (
    <Group className="workspace">
      <Panel
        id="sidebar"
        panelRef={sidebarPanel}
        collapsible
        defaultSize={208}
        minSize={160}
        maxSize={420}
        groupResizeBehavior="preserve-pixel-size"
      >
        <Group orientation="vertical" className="sidebar">
          <Panel id="tree-panel" minSize={96}>
            <Part region="project">
              <ProjectPane />
            </Part>
          </Panel>
          {hasDocument && (
            <>
              <Separator className="splitter" />
              <Panel id="palette-panel" defaultSize="46%" minSize={120}>
                <Part region="palette">
                  <Palette />
                </Part>
              </Panel>
            </>
          )}
        </Group>
      </Panel>
      <Separator className="splitter" />
      <Panel id="centre-panel" minSize={320}>
        <Group orientation="vertical">
          <Panel id="front-panel" minSize={120}>
            <Part region="canvas">
              <FrontPage />
            </Part>
          </Panel>
          {(hasDocument || showsTable || showsHistory) && (
            <>
              <Separator className="splitter" />
              <Panel id="dock-panel" panelRef={dockPanel} defaultSize={DOCK_SIZE} minSize={34}>
                <Part region="dock">
                  <Dock />
                </Part>
              </Panel>
            </>
          )}
        </Group>
      </Panel>
      {hasDocument && (
        <>
          <Separator className="splitter" />
          <Panel
            id="settings-panel"
            defaultSize={328}
            minSize={280}
            maxSize="55%"
            groupResizeBehavior="preserve-pixel-size"
          >
            <Part region="settings">
              <Inspector />
            </Part>
          </Panel>
        </>
      )}
    </Group>
  );
}
