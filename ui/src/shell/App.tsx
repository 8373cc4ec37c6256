import { ReactFlowProvider } from "@xyflow/react";
import { QuestionDialog } from "../controls/Dialog";
import { Notices } from "../controls/Notices";
import { ImportDialog } from "../imports/ImportDialog";
import { ImportReport } from "../imports/ImportReport";
import { useImport } from "../imports/store";
import { useContinuousLastRun } from "../ledger/lastRun";
import { useContinuousCheck } from "../problems/outline";
import { useContinuousProgress } from "../progress/store";
import { NewDocumentDialog } from "../project/NewDocumentDialog";
import { StartPage } from "../project/StartPage";
import { useProject } from "../project/store";
import { Unopened } from "../project/Unopened";
import { CommandPalette } from "./CommandPalette";
import { useOverlay } from "./overlays";
import { ShortcutSheet } from "./ShortcutSheet";
import { Toolbar } from "./Toolbar";
import { Workspace } from "./Workspace";
import "./shell.css";

/** Its own component, so that an edit does not draw the whole window again. */
function Checker() {
  useContinuousCheck();
  useContinuousProgress();
  useContinuousLastRun();
  return null;
}

function Content() {
  const ready = useProject((state) => state.ready);
  const failure = useProject((state) => state.failure);
  const isChosen = useProject((state) => state.isChosen);
  if (!ready) return null;
  if (failure) return <Unopened problems={failure} />;
  if (!isChosen) return <StartPage />;
  return (
    <>
      <Checker />
      <Workspace />
    </>
  );
}

function Dialogs() {
  const naming = useProject((state) => state.naming);
  const { overlay } = useOverlay();
  const { path, files, showsReport } = useImport();
  return (
    <>
      {naming && <NewDocumentDialog naming={naming} />}
      {path !== undefined && <ImportDialog key={path} initial={path} />}
      {showsReport && files && <ImportReport files={files} />}
      {overlay === "commands" && <CommandPalette />}
      {overlay === "shortcuts" && <ShortcutSheet />}
      <QuestionDialog />
    </>
  );
}

export function App() {
  return (
    <ReactFlowProvider>
      <Toolbar />
      <Content />
      <Dialogs />
      <Notices />
    </ReactFlowProvider>
  );
}
