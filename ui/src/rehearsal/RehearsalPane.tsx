import { ChevronDown, ChevronRight, ClipboardCheck } from "lucide-react";
import { useMemo, useState } from "react";
import { shallow } from "zustand/shallow";
import { revealStep } from "../canvas/reveal";
import { FilterBox } from "../controls/FilterBox";
import { Placeholder } from "../controls/Placeholder";
import { ROW_HEIGHT } from "../controls/useVirtualRows";
import { useVirtualLines } from "../controls/useVirtualLines";
import { useDrawn, type Drawn } from "../document/subject";
import type { Intent, Report } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";
import { bottleneck } from "../runs/bottleneck";
import { MetricsTable } from "../runs/MetricsTable";
import { RunStatus } from "../runs/RunStatus";
import { PaneTools } from "../shell/PaneTools";
import { FEW, isTarget, linesOf, type Fold, type Line } from "./lines";
import { useRehearsal } from "./store";
import "./rehearsal.css";

const NO_INTENTS: Intent[] = [];

export function RehearsalPane() {
  const text = useText().rehearsal;
  const { drawn, report } = useRehearsal();
  if (!drawn || !report) return null;
  if (report.status === "running") return <Placeholder icon={ClipboardCheck} title={text.running} />;
  return <Findings key={drawn.path} drawn={drawn} report={report} />;
}

function Findings({ drawn, report }: { drawn: Drawn; report: Report }) {
  const text = useText().rehearsal;
  const now = useDrawn();
  const [filter, setFilter] = useState("");
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const intents = report.rehearsal ?? NO_INTENTS;
  const isCurrent =
    shallow(now.drawing, drawn.drawing) &&
    shallow(now.parameters, drawn.parameters) &&
    now.environment === drawn.environment &&
    now.engine === drawn.engine;
  return (
    <>
      <PaneTools>
        {intents.filter(isTarget).length > FEW && (
          <FilterBox className="rehearsal-filter" label={text.filter} value={filter} onChange={setFilter} />
        )}
        {drawn.environment !== undefined && <span className="muted">{drawn.environment}</span>}
        <RunStatus run={report} words={text.status} />
      </PaneTools>
      <div ref={setScroller} className="scroll rehearsal">
        <p className={isCurrent ? "rehearsal-note" : "rehearsal-note outdated"}>
          {!isCurrent ? text.outdated : intents.length > 0 ? text.wouldDo : text.nothingWritten}
        </p>
        <ProblemList problems={report.problems.filter(({ severity }) => severity === "error")} />
        <Lines report={report} intents={intents} filter={filter} scroller={scroller} />
        {report.steps.length > 0 && (
          <MetricsTable path={drawn.path ?? ""} steps={report.steps} slowest={bottleneck(report)} />
        )}
        <ProblemList problems={report.problems.filter(({ severity }) => severity === "warning")} />
      </div>
    </>
  );
}

interface LinesProps {
  report: Report;
  intents: Intent[];
  filter: string;
  scroller: HTMLElement | null;
}

function Lines({ report, intents, filter, scroller }: LinesProps) {
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const lines = useMemo(() => linesOf(intents, filter, toggled), [intents, filter, toggled]);
  const { items, measure, list } = useVirtualLines(lines, scroller, ROW_HEIGHT);
  const toggle = ({ key, open }: Fold) => setToggled(new Map(toggled).set(key, !open));
  return (
    <div {...list} className="rehearsal-lines">
      {items.map(({ key, index }) => {
        const line = lines[index];
        return (
          <div key={key} ref={measure} data-index={index}>
            {line && <LineView line={line} report={report} onToggle={toggle} />}
          </div>
        );
      })}
    </div>
  );
}

function LineView({ line, report, onToggle }: { line: Line; report: Report; onToggle: (fold: Fold) => void }) {
  const { rehearsal: text, runs } = useText();
  const act = ({ act }: Intent) => <span className="act">{text.acts[act]}</span>;
  const folding = (fold: Fold) => ({ "aria-expanded": fold.open, onClick: () => onToggle(fold) });
  const chevron = (fold?: Fold) => (
    <i className="chevron">{fold && (fold.open ? <ChevronDown size={12} /> : <ChevronRight size={12} />)}</i>
  );
  switch (line.kind) {
    case "step": {
      const metrics = report.steps.find(({ name }) => name === line.step);
      return (
        <button type="button" className="rehearsal-line heading" onClick={() => revealStep(line.step)}>
          <strong>{line.step}</strong>
          {metrics && <small>{runs.rows(metrics.rows_out)}</small>}
          {metrics && metrics.rows_bad > 0 && <small className="bad">{runs.badRows(metrics.rows_bad)}</small>}
        </button>
      );
    }
    case "statement":
      return (
        <div className="rehearsal-line" data-act={line.intent.act}>
          {chevron()}
          {act(line.intent)}
          <pre>{line.intent.text}</pre>
        </div>
      );
    case "summary":
      return (
        <button type="button" className="rehearsal-line summary" {...folding(line.fold)}>
          {chevron(line.fold)}
          {text.summary(line.added, line.replaced, line.files)}
        </button>
      );
    case "target": {
      const { intent, fold, nested } = line;
      const shared = { className: nested ? "rehearsal-line nested" : "rehearsal-line", "data-act": intent.act };
      const hasFiles = intent.files.length > 0;
      const content = (
        <>
          {chevron(hasFiles ? fold : undefined)}
          {act(intent)}
          <code>{intent.text}</code>
          {hasFiles && <small>{text.files(intent.files.length)}</small>}
        </>
      );
      if (!hasFiles) return <div {...shared}>{content}</div>;
      return (
        <button type="button" {...shared} {...folding(fold)}>
          {content}
        </button>
      );
    }
    case "file":
      return (
        <div className={line.nested ? "rehearsal-line file nested" : "rehearsal-line file"}>
          <code>{line.path}</code>
        </div>
      );
  }
}
