import { Check, Copy, Maximize2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useText } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { Dialog } from "./Dialog";
import { IconButton } from "./IconButton";

interface Props {
  /** Of what the SQL belongs to. */
  title: string;
  sql: string;
  /** What a copy takes, if only a part of it is shown. */
  whole?: () => string;
  /** What stands below it. */
  children?: ReactNode;
}

/** SQL to read and to copy. */
export function SqlView({ title, sql, whole, children }: Props) {
  const { aggregates: text, dialog } = useText();
  const [enlarged, setEnlarged] = useState(false);
  const [copied, setCopied] = useState(false);
  const close = () => setEnlarged(false);
  const copy = () => void navigator.clipboard.writeText(whole?.() ?? sql).then(() => setCopied(true), reportFailure);
  const body = (
    <>
      {sql && <pre className="proposal">{sql}</pre>}
      {children}
    </>
  );
  return (
    <div className="setting sql-view">
      <div className="setting-title">
        <span>SQL</span>
        {sql && (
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
      {body}
      {enlarged && (
        <Dialog size="large" title={`${title} · SQL`} onCancel={close}>
          <div className="setting enlarged-sql">{body}</div>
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
