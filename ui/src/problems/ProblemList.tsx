import { CircleAlert, TriangleAlert, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { lookUp } from "../backend/records";
import { revealControl, revealStep } from "../canvas/reveal";
import { useCatalog, useControls } from "../catalog/store";
import { Prose } from "../controls/Prose";
import { edit, useDocument } from "../document/store";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { fixFor } from "./fix";
import { placeOf, useProblemWording } from "./wording";
import "./problems.css";

export function SeverityIcon({ severity }: { severity: Problem["severity"] }) {
  const text = useText();
  const Icon = severity === "error" ? CircleAlert : TriangleAlert;
  return <Icon size={14} className={`severity ${severity}`} role="img" aria-label={text.problems.severity[severity]} />;
}

function Wording({ problem, step, children }: { problem: Problem; step?: string; children?: ReactNode }) {
  const place = placeOf(problem, useText());
  const word = useProblemWording();
  return (
    <span className="problem-wording">
      {step !== undefined && <span className="problem-step">{step}</span>}
      <Prose text={word(problem)} />
      {place && <span className="problem-place">{place}</span>}
      {children}
    </span>
  );
}

/** Takes a problem's suggestion, where the document still has the name that it is for. */
function FixButton({ problem, suggestion }: { problem: Problem; suggestion: string }) {
  const text = useText().problems;
  const catalog = useCatalog();
  const { kind, drawing } = useDocument();
  const fixed = fixFor(problem, kind, drawing, catalog);
  if (!fixed) return null;
  return (
    <button type="button" className="link-button problem-fix" onClick={() => edit(() => fixed)}>
      <Wrench size={12} />
      {text.fix(suggestion)}
    </button>
  );
}

/** Problems that lead to their steps, or to their run controls, when clicked. Those of another document must not. */
export function ProblemList({ problems, leads = true }: { problems: Problem[]; leads?: boolean }) {
  const controls = useControls().properties;
  if (problems.length === 0) return null;
  return (
    <ul className="problem-list">
      {problems.map((problem, index) => {
        const { step, at = "", severity } = problem;
        const control = step === undefined ? lookUp(controls, at.split("/")[0] ?? "") : undefined;
        return (
          <li key={index}>
            {!leads || (step === undefined && !control) ? (
              <div className="problem">
                <SeverityIcon severity={severity} />
                <Wording problem={problem} step={step} />
              </div>
            ) : (
              <button
                type="button"
                className="problem"
                onClick={() => (step === undefined ? revealControl(at) : revealStep(step, at))}
              >
                <SeverityIcon severity={severity} />
                <Wording problem={problem} step={step ?? control?.title} />
              </button>
            )}
            {leads && problem.suggestion && <FixButton problem={problem} suggestion={problem.suggestion} />}
          </li>
        );
      })}
    </ul>
  );
}

/** Problems shown beside the thing that has them. `of` names it, where several are near. */
export function ProblemNotes({ problems, of }: { problems: Problem[]; of?: string }) {
  return problems.map((problem, index) => (
    <p key={index} className={`problem-note ${problem.severity}`}>
      <SeverityIcon severity={problem.severity} />
      <Wording problem={problem} step={of}>
        {problem.suggestion && <FixButton problem={problem} suggestion={problem.suggestion} />}
      </Wording>
    </p>
  ));
}
