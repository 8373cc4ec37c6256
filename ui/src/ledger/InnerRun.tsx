import { ArrowLeft, Table2 } from "lucide-react";
import { IconButton } from "../controls/IconButton";
import { Placeholder } from "../controls/Placeholder";
import { formatParameters } from "../history/ParameterList";
import { useText } from "../i18n/language";
import { formatCount, formatDuration } from "../i18n/numbers";
import { ProblemList } from "../problems/ProblemList";
import { openDocument } from "../project/documents";
import { documentName } from "../project/paths";
import { MetricsTable } from "../runs/MetricsTable";
import { StateIcon } from "../runs/StateIcon";
import { hasEnded, stateOf, type Branch, type Ledger } from "./ledger";

/** The run of a pipeline that one line of the ledger stands for. */
export function InnerRun({ branch, ledger, onClose }: { branch: Branch; ledger: Ledger; onClose: () => void }) {
  const text = useText().ledger;
  const { action, iteration, document = "", parameters, elapsed_ms: elapsed, steps = [], problems = [] } = branch.entry;
  const state = stateOf(branch, ledger);
  const facts = [hasEnded(state) && formatDuration(elapsed), formatParameters(parameters)].filter(Boolean);
  return (
    <section className="inner-run" onKeyDown={(event) => event.key === "Escape" && onClose()}>
      <header className="run-heading">
        <IconButton icon={ArrowLeft} label={text.back} autoFocus onClick={onClose} />
        <StateIcon state={state} />
        <strong>
          {action}
          {iteration !== undefined && ` #${formatCount(iteration)}`} › {documentName(document)}
        </strong>
        <span className="muted" title={facts.join("\n")}>
          {facts.join(" · ")}
        </span>
        <button type="button" className="button" title={document} onClick={() => void openDocument(document)}>
          {text.openPipeline}
        </button>
      </header>
      {steps.length === 0 && problems.length === 0 ? (
        <Placeholder icon={Table2} title={state === "running" ? text.figuresLater : text.noFigures} />
      ) : (
        <div className="scroll">
          <ProblemList problems={problems} leads={false} />
          {steps.length > 0 && <MetricsTable path={document} steps={steps} />}
        </div>
      )}
    </section>
  );
}
