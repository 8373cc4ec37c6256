import { SqlView } from "../controls/SqlView";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";

/** A backfill may have thousands. */
const MOST_SHOWN = 30;

const script = (statements: string[]) => statements.map((statement) => `${statement};`).join("\n\n");

interface Props {
  title: string;
  statements: string[];
  /** What keeps the SQL from being written now. They do not keep the workflow from running. */
  problems: Problem[];
}

export function Statements({ title, statements, problems }: Props) {
  const text = useText().aggregates;
  return (
    <SqlView title={title} sql={script(statements.slice(0, MOST_SHOWN))} whole={() => script(statements)}>
      <ProblemNotes problems={problems.map((problem) => ({ ...problem, severity: "warning" }))} />
      {statements.length > MOST_SHOWN && <p className="hint">{text.moreStatements(statements.length - MOST_SHOWN)}</p>}
      {statements.length === 0 && <p className="hint">{problems.length > 0 ? text.sqlWaits : text.noSql}</p>}
    </SqlView>
  );
}
