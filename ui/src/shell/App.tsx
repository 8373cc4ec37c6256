import { ReactFlowProvider } from "@xyflow/react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { Canvas } from "../canvas/Canvas";
import { QuestionDialog } from "../controls/Dialog";
import { Notices } from "../controls/Notices";
import { useDocument } from "../document/store";
import { Inspector } from "../inspector/Inspector";
import { useContinuousLastRun } from "../ledger/lastRun";
import { Palette } from "../palette/Palette";
import { useContinuousCheck } from "../problems/outline";
import { useContinuousProgress } from "../progress/store";
import { NewDocumentDialog } from "../project/NewDocumentDialog";
import { NoDocument } from "../project/NoDocument";
import { ProjectPane } from "../project/ProjectPane";
import { useProject } from "../project/store";
import { Dock } from "./Dock";
import { Guarded } from "./Guarded";
import { useShortcuts } from "./shortcuts";
import { Toolbar } from "./Toolbar";
import "./shell.css";

/** Its own component, so that an edit does not draw the whole window again. */
function Checker() {
  useContinuousCheck();
  useContinuousProgress();
  useContinuousLastRun();
  return null;
}

export function App() {
  const path = useDocument((state) => state.path);
  const naming = useProject((state) => state.naming);
  useShortcuts();
  return (
    <ReactFlowProvider>
      <Checker />
      <Toolbar />
      <Group className="workspace">
        <Panel defaultSize={208} minSize={160} maxSize={420} groupResizeBehavior="preserve-pixel-size">
          <Group orientation="vertical" className="sidebar">
            <Panel defaultSize="54%" minSize={96}>
              <Guarded>
                <ProjectPane />
              </Guarded>
            </Panel>
            <Separator className="splitter" />
            <Panel minSize={120}>
              <Guarded>
                <Palette />
              </Guarded>
            </Panel>
          </Group>
        </Panel>
        <Separator className="splitter" />
        <Panel minSize={320}>
          <Group orientation="vertical">
            <Panel minSize={120}>
              <Guarded>{path === undefined ? <NoDocument /> : <Canvas key={path} />}</Guarded>
            </Panel>
            <Separator className="splitter" />
            <Panel defaultSize="38%" minSize={34}>
              <Guarded>
                <Dock />
              </Guarded>
            </Panel>
          </Group>
        </Panel>
        <Separator className="splitter" />
        <Panel defaultSize={328} minSize={280} maxSize="55%" groupResizeBehavior="preserve-pixel-size">
          <Guarded>
            <Inspector />
          </Guarded>
        </Panel>
      </Group>
      {naming && <NewDocumentDialog kind={naming} />}
      <QuestionDialog />
      <Notices />
    </ReactFlowProvider>
  );
}
