import { Plus } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/call";
import { useAttempt } from "../backend/useAttempt";
import { ask, Dialog } from "../controls/Dialog";
import { TextField } from "../controls/fields";
import { Hint } from "../controls/Prose";
import type { Environment } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { refreshProject } from "../project/store";
import { currentEnvironment } from "./store";
import { Variables } from "./Variables";

interface Draft extends Environment {
  isNew?: boolean;
  edited?: boolean;
}

const BLANK: Draft = { name: "", variables: {}, isNew: true };

/** Edits all environments at once. Only deleting one takes effect before Save. */
export function EnvironmentDialog({ saved, onClose }: { saved: Environment[]; onClose: () => void }) {
  const { environments: text, dialog, form, toolbar } = useText();
  const [drafts, setDrafts] = useState<Draft[]>(saved.length > 0 ? saved : [BLANK]);
  const [index, setIndex] = useState(() =>
    Math.max(
      saved.findIndex(({ name }) => name === currentEnvironment()),
      0,
    ),
  );
  const { attempt, busy, problems } = useAttempt();
  const draft = drafts[index] ?? BLANK;
  const change = (changed: Partial<Draft>) => setDrafts(drafts.with(index, { ...draft, ...changed, edited: true }));
  const nameOf = ({ name }: Draft) => name.trim().toLowerCase();
  const isTaken = (one: Draft) => drafts.some((other) => other !== one && nameOf(other) === nameOf(one));
  const complete = drafts.every((one) => !one.edited || (nameOf(one) !== "" && !isTaken(one)));

  async function save() {
    try {
      for (const { name, variables, edited } of drafts) {
        if (edited) await call("save_environment", { name: name.trim(), variables });
      }
    } finally {
      await refreshProject();
    }
    onClose();
  }

  async function remove() {
    if (!draft.isNew) {
      const answers = [{ value: "delete", label: dialog.delete }];
      if (!(await ask({ title: text.deleteTitle(draft.name), body: text.deleteBody, answers }))) return;
      await call("delete_environment", { name: draft.name });
      await refreshProject();
    }
    setDrafts(drafts.length > 1 ? drafts.toSpliced(index, 1) : [BLANK]);
    setIndex(Math.max(index - 1, 0));
  }

  return (
    <Dialog size="wide" title={text.title} onCancel={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          attempt(save);
        }}
      >
        <div className="environments">
          <div role="group" aria-label={text.title}>
            {drafts.map(({ name }, each) => (
              <button
                key={each}
                type="button"
                className="side-item"
                aria-current={each === index}
                onClick={() => setIndex(each)}
              >
                <span>{name.trim() || text.unnamed}</span>
              </button>
            ))}
            <button
              type="button"
              className="link-button"
              onClick={() => {
                setDrafts([...drafts, { ...BLANK }]);
                setIndex(drafts.length);
              }}
            >
              <Plus size={13} />
              {text.add}
            </button>
          </div>
          <div key={`${index}/${drafts.length}`} className="settings">
            <TextField
              label={form.name}
              value={draft.name}
              placeholder="prod"
              readOnly={!draft.isNew}
              autoFocus={draft.isNew}
              data-initial-focus={draft.isNew}
              fault={draft.name !== "" && isTaken(draft) ? text.nameTaken : undefined}
              onChange={(name) => change({ name })}
            />
            <div className="setting" data-setting="variables">
              <span className="setting-title">{text.variables}</span>
              <Variables value={draft.variables} onChange={(variables) => change({ variables })} />
              <Hint text={text.variablesHint} />
            </div>
            <ProblemNotes problems={problems} />
          </div>
        </div>
        <footer>
          <button type="button" className="button apart" disabled={busy} onClick={() => attempt(remove)}>
            {dialog.delete}
          </button>
          <button type="button" className="button" onClick={onClose}>
            {dialog.cancel}
          </button>
          <button type="submit" className="button primary" disabled={busy || !complete}>
            {toolbar.save}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
