import { Check, Copy, Maximize2 } from "lucide-react";
import { useState } from "react";
import { Dialog } from "../controls/Dialog";
import { IconButton } from "../controls/IconButton";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { reportFailure } from "../problems/report";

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
  const { aggregates: text, dialog } = useText();
  const [enlarged, setEnlarged] = useState(false);
  const [copied, setCopied] = useState(false);
  const close = () => setEnlarged(false);
  const copy = () => void navigator.clipboard.writeText(script(statements)).then(() => setCopied(true), reportFailure);
  const sql = (
    <>
      <pre className="proposal">{script(statements.slice(0, MOST_SHOWN))}</pre>
      {statements.length > MOST_SHOWN && <p className="hint">{text.moreStatements(statements.length - MOST_SHOWN)}</p>}
    </>
  );
  return (
    <div className="setting aggregate-sql">
      <div className="setting-title">
        <span>SQL</span>
        {statements.length > 0 && (
          <>
            <IconButton
              icon={copied ? Check : Copy}
              label={text.copySql}
              onClick={copy}
              onBlur={() => setCopied(false)}
            />
            <IconButton icon={Maximize2} label={text.enlargeSql} onClick={() => setEnlarged(true)} />
          </>
        )}
      </div>
      <ProblemNotes problems={problems.map((problem) => ({ ...problem, severity: "warning" }))} />
      {statements.length > 0 ? sql : <p className="hint">{problems.length > 0 ? text.sqlWaits : text.noSql}</p>}
      {enlarged && (
        <Dialog size="large" title={`${title} · SQL`} onCancel={close}>
          <div className="setting enlarged-sql">{sql}</div>
          <footer>
            <button type="button" className="button primary" onClick={close}>
              {dialog.close}
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}
