import { CircleCheck } from "lucide-react";
import { Placeholder } from "../controls/Placeholder";
import { useText } from "../i18n/language";
import { useProblems } from "./outline";
import { ProblemList } from "./ProblemList";

export function ProblemsPane() {
  const text = useText();
  const problems = useProblems();
  if (problems.length === 0) return <Placeholder icon={CircleCheck} title={text.problems.nothing} />;
  return (
    <div className="scroll">
      <ProblemList problems={problems} />
    </div>
  );
}
