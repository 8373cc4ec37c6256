import { useState } from "react";
import { call } from "../backend/call";
import { useAttempt } from "../backend/useAttempt";
import { isSameName } from "../connections/project";
import { ask, Dialog } from "../controls/Dialog";
import { ChoiceField, TextField } from "../controls/fields";
import { Hint } from "../controls/Prose";
import { useDocument } from "../document/store";
import { Variables } from "../environments/Variables";
import type { ProjectTree, Schedule } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { documentName } from "../project/paths";
import { refreshProject } from "../project/store";
import { choicesOf, PRESETS } from "./choices";
import { CronFields } from "./CronFields";
import { DeclaredParameters } from "./DeclaredParameters";

interface Props {
  tree: ProjectTree;
  /** Undefined for a new schedule. */
  original: Schedule | undefined;
  onBackfill: (schedule: Schedule) => void;
  onClose: () => void;
}

function newSchedule({ documents }: ProjectTree): Schedule {
  const run = useDocument.getState().path ?? documents[0] ?? "";
  return {
    name: documentName(run),
    run,
    cron: PRESETS.daily,
    parameters: {},
    missed: "once",
    overlap: "wait",
    enabled: true,
  };
}

const optionsOf = <T extends string>(labels: Record<T, string>) =>
  (Object.keys(labels) as T[]).map((value) => ({ value, label: labels[value] }));

export function ScheduleDialog({ tree, original, onBackfill, onClose }: Props) {
  const { schedules: text, dialog, document, engines, environments, form, toolbar } = useText();
  const [draft, setDraft] = useState(() => original ?? newSchedule(tree));
  const { attempt, busy, problems, forget } = useAttempt();
  const name = draft.name.trim();
  const isSaved = JSON.stringify(draft) === JSON.stringify(original);
  const isTaken = tree.schedules.some((other) => other.name !== original?.name && isSameName(other.name, name));

  function change(changed: Partial<Schedule>) {
    setDraft({ ...draft, ...changed });
    forget();
  }

  async function save() {
    await call("save_schedule", { schedule: { ...draft, name }, replaces: original?.name });
    await refreshProject();
    onClose();
  }

  async function remove({ name }: Schedule) {
    const answers = [{ value: "delete", label: dialog.delete }];
    if (!(await ask({ title: text.deleteTitle(name), body: text.deleteBody, answers }))) return;
    await call("delete_schedule", { name });
    await refreshProject();
    onClose();
  }

  return (
    <Dialog size="large" title={original ? text.editTitle(original.name) : text.add} onCancel={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          attempt(save);
        }}
      >
        <div className="schedule-form">
          <div className="settings">
            <TextField
              label={form.name}
              value={draft.name}
              fault={isTaken ? text.nameTaken : undefined}
              data-initial-focus
              onChange={(name) => change({ name })}
            />
            <ChoiceField
              label={text.document}
              value={draft.run}
              options={choicesOf(tree.documents, draft.run)}
              onChange={(run) => change({ run })}
            />
            <div className="field-pair">
              <ChoiceField
                label={environments.environment}
                value={draft.environment ?? ""}
                options={[
                  { value: "", label: text.projectDefault },
                  ...choicesOf(
                    tree.environments.map(({ name }) => name),
                    draft.environment,
                  ),
                ]}
                onChange={(environment) => change({ environment: environment || undefined })}
              />
              <ChoiceField
                label={engines.engine}
                value={draft.engine ?? "local"}
                options={optionsOf(engines.names)}
                onChange={(engine) => change({ engine })}
              />
            </div>
            {draft.engine === "spark" && !tree.connections.some(({ spark }) => spark) && (
              <Hint text={engines.noSpark} />
            )}
            <div className="setting" data-setting="parameters">
              <span className="setting-title">{document.parameters}</span>
              <Variables value={draft.parameters} onChange={(parameters) => change({ parameters })} />
              <DeclaredParameters path={draft.run} />
              <Hint text={text.parametersHint} />
            </div>
            <div className="setting">
              <label className="setting-title checkbox">
                <input type="checkbox" checked={draft.enabled} onChange={() => change({ enabled: !draft.enabled })} />
                {text.enabled}
              </label>
              <Hint text={text.enabledHint} />
            </div>
          </div>
          <div className="settings">
            <CronFields cron={draft.cron} zone={draft.time_zone} onChange={change} />
            <div className="field-pair">
              <ChoiceField
                label={text.missed}
                value={draft.missed}
                options={optionsOf(text.missedRules)}
                onChange={(missed) => change({ missed })}
              />
              <ChoiceField
                label={text.overlap}
                value={draft.overlap}
                options={optionsOf(text.overlapRules)}
                onChange={(overlap) => change({ overlap })}
              />
            </div>
          </div>
        </div>
        <ProblemNotes problems={problems} />
        <footer>
          {original && (
            <>
              <button type="button" className="button" disabled={busy} onClick={() => attempt(() => remove(original))}>
                {dialog.delete}
              </button>
              <button
                type="button"
                className="button apart"
                title={isSaved ? undefined : text.saveFirst}
                disabled={!isSaved}
                onClick={() => {
                  onClose();
                  onBackfill(original);
                }}
              >
                {text.backfill}
              </button>
            </>
          )}
          <button type="button" className="button" onClick={onClose}>
            {dialog.cancel}
          </button>
          <button type="submit" className="button primary" disabled={busy || isTaken || !name || !draft.run}>
            {toolbar.save}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
