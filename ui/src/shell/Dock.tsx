import { useState, type ComponentType, type KeyboardEvent } from "react";
import { BadRowsPane } from "../bad-rows/BadRowsPane";
import { useDocument } from "../document/store";
import { HistoryPane } from "../history/HistoryPane";
import { useText } from "../i18n/language";
import { PreviewPane } from "../preview/PreviewPane";
import { useShownTable } from "../preview/table";
import { useProblems, worstSeverity } from "../problems/outline";
import { ProblemsPane } from "../problems/ProblemsPane";
import { RehearsalPane } from "../rehearsal/RehearsalPane";
import { useRehearsal } from "../rehearsal/store";
import { RunPane } from "../runs/RunPane";
import { showPane, usePane, type Pane } from "./panes";
import { ToolSlot } from "./PaneTools";

const PANES: Record<Pane, ComponentType> = {
  preview: PreviewPane,
  run: RunPane,
  rehearsal: RehearsalPane,
  badRows: BadRowsPane,
  history: HistoryPane,
  problems: ProblemsPane,
};

/** A workflow has no rows of its own. It has a preview only while a table of the project tree is on show. */
function useOfferedPanes(): Pane[] {
  const kind = useDocument((state) => state.kind);
  const hasDocument = useDocument((state) => state.path !== undefined);
  const showsTable = useShownTable((table) => table.name !== undefined);
  const hasRehearsal = useRehearsal(({ report }) => report !== undefined);
  if (!hasDocument) return showsTable ? ["preview", "history"] : ["history"];
  const all = (Object.keys(PANES) as Pane[]).filter((pane) => pane !== "rehearsal" || hasRehearsal);
  return kind === "pipeline" ? all : all.filter((pane) => pane !== "badRows" && (pane !== "preview" || showsTable));
}

function turnPane({ key, target }: KeyboardEvent): void {
  const { nextElementSibling, previousElementSibling } = target as Element;
  const tab = { ArrowRight: nextElementSibling, ArrowLeft: previousElementSibling }[key];
  if (!(tab instanceof HTMLElement)) return;
  tab.focus();
  tab.click();
}

export function Dock() {
  const text = useText();
  const offered = useOfferedPanes();
  const shown = usePane((pane) =>
    offered.includes(pane) ? pane : (offered.find((other) => other !== "preview") ?? "run"),
  );
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  const titles = {
    preview: text.preview.title,
    run: text.runs.title,
    rehearsal: text.rehearsal.title,
    badRows: text.badRows.title,
    history: text.history.title,
    problems: text.problems.title,
  };
  const Content = PANES[shown];
  return (
    <section className="pane dock">
      <header className="dock-header">
        <div role="tablist" onKeyDown={turnPane}>
          {offered.map((pane) => (
            <button key={pane} type="button" role="tab" aria-selected={pane === shown} onClick={() => showPane(pane)}>
              {titles[pane]}
              {pane === "problems" && <ProblemCount />}
            </button>
          ))}
        </div>
        <div ref={setSlot} className="dock-tools" />
      </header>
      <div className="dock-content" role="tabpanel" aria-label={titles[shown]}>
        <ToolSlot value={slot}>
          <Content />
        </ToolSlot>
      </div>
    </section>
  );
}

function ProblemCount() {
  const problems = useProblems();
  const severity = worstSeverity(problems);
  return severity && <span className={`count ${severity}`}>{problems.length}</span>;
}
