import { useState } from "react";
import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { Dialog } from "../controls/Dialog";
import { TextField } from "../controls/fields";
import { Prose } from "../controls/Prose";
import { useSubject } from "../document/subject";
import type { BadRowFile, Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";

interface Props {
  file: BadRowFile;
  row: number;
  /** As they are shown: the faulty field, its value and the reason first, and the row's own values last. */
  cells: (string | null)[];
  onClose: (isSaved: boolean) => void;
}

/** Changes the values of a saved bad row in its file. */
export function CorrectionDialog({ file: { path, fields }, row, cells, onClose }: Props) {
  const { badRows: text, dialog } = useText();
  const subject = useSubject();
  const [values, setValues] = useState(cells.slice(-fields.length));
  const [problems, setProblems] = useState<Problem[]>([]);
  const [faulty, value, reason] = cells;
  const focused = fields.includes(faulty ?? "")
    ? fields.indexOf(faulty ?? "")
    : Math.max(values.indexOf(value ?? null), 0);
  const set = (index: number, cell: string | null) => setValues(values.with(index, cell));

  async function save() {
    const named = Object.fromEntries(fields.map((field, index) => [field, values[index] ?? null]));
    await call("correct_bad_row", { subject, path, row, values: named });
    onClose(true);
  }
  return (
    <Dialog title={text.correct(row + 1)} size="wide" onCancel={() => onClose(false)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save().catch((thrown: unknown) => setProblems(problemsOf(thrown)));
        }}
      >
        <p className="hint">
          <Prose text={[faulty, value && JSON.stringify(value), reason].filter(Boolean).join(" · ")} />
        </p>
        {fields.map((field, index) => (
          <div key={field} className="corrected-value">
            <TextField
              label={field}
              value={values[index] ?? ""}
              placeholder={values[index] === null ? "NULL" : undefined}
              hint={values[index]?.includes("\n") ? text.losesLines : undefined}
              data-initial-focus={index === focused || undefined}
              onChange={(cell) => set(index, cell)}
            />
            <label className="checkbox">
              <input
                type="checkbox"
                checked={values[index] === null}
                onChange={({ target }) => set(index, target.checked ? null : "")}
              />
              NULL
            </label>
          </div>
        ))}
        <ProblemNotes problems={problems} />
        <footer>
          <button type="button" className="button" onClick={() => onClose(false)}>
            {dialog.cancel}
          </button>
          <button type="submit" className="button primary">
            {text.saveRow}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
