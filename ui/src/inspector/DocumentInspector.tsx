import { lookUp, withKey } from "../backend/records";
import { useControls } from "../catalog/store";
import { focusedTextControl } from "../controls/focus";
import type { Drawing } from "../document/drawing";
import { BIZDATE, setParameterValue, useParameterNames, useParameterValues } from "../document/parameters";
import { edit, useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { BLANK_ENTRY, isDuplicate, retyped, settled, useEntries } from "../form/entries";
import { RowList } from "../form/RowList";
import { asText } from "../form/schema";
import { isWithin } from "../form/scope";
import type { Parameter } from "../generated/api";
import { useText } from "../i18n/language";
import { useProblems } from "../problems/outline";
import { ProblemNotes } from "../problems/ProblemList";
import { Watermarks } from "../progress/Watermarks";
import { KindIcon } from "../project/KindIcon";
import { RunControls } from "./RunControls";
import { useScrolling } from "./useScrolling";

export const RUN_VALUES_ID = "run-values";

/** Such names, as imported jobs have, get a line of their own. */
const areLong = (names: string[]) => names.some((name) => name.length > 16) || undefined;

function set(key: keyof Drawing, value: unknown): void {
  edit((drawing) => withKey(drawing, key, value), { group: focusedTextControl() });
}

export function DocumentInspector() {
  const text = useText().document;
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  const description = useDocument((state) => state.drawing.description);
  const problems = useProblems().filter((problem) => problem.step === undefined);
  const controls = Object.keys(useControls().properties ?? {});
  const general = problems.filter((problem) => !controls.some((key) => isWithin(problem, key)));
  const body = useScrolling();
  return (
    <>
      <header className="inspector-header">
        <span className="step-icon">
          <KindIcon kind={kind} size={17} />
        </span>
        <div>
          <h2>{words.title}</h2>
          <p className="hint">{words.hint}</p>
        </div>
      </header>
      <div ref={body} className="scroll">
        <section className="inspector-section">
          <ProblemNotes problems={general} />
          <label className="setting">
            <span className="setting-title">{text.description}</span>
            <textarea
              className="input"
              rows={3}
              value={description ?? ""}
              onChange={(event) => set("description", event.target.value || undefined)}
            />
          </label>
          <Parameters />
        </section>
        <RunValues />
        <Watermarks />
        <RunControls problems={problems} />
      </div>
    </>
  );
}

function Parameters() {
  const text = useText();
  const declared = useDocument((state) => state.drawing.parameters);
  const [entries, setEntries] = useEntries(declared, (value) => set("parameters", value), { emptyValue: {} });
  return (
    <div className="setting" data-setting="parameters" data-long={areLong(Object.keys(declared ?? {}))}>
      <span className="setting-title">{text.document.parameters}</span>
      <RowList rows={entries} onChange={setEntries} blank={BLANK_ENTRY}>
        {(entry, change) => {
          const parameter = (entry.value ?? {}) as Parameter;
          const bind = (key: keyof Parameter, label: string) => ({
            "aria-label": label,
            placeholder: label,
            value: asText(parameter[key]),
            spellCheck: false,
            onChange: ({ target }: { target: HTMLInputElement }) =>
              change({ ...entry, value: withKey(parameter, key, target.value || undefined) }),
          });
          const duplicate = isDuplicate(entries, entry);
          return (
            <div className="entry parameter">
              <input
                className="input mono"
                aria-label={text.form.name}
                aria-invalid={duplicate}
                placeholder={text.form.name}
                title={entry.typed}
                value={entry.typed}
                spellCheck={false}
                onChange={(event) => change(retyped(entries, entry, event.target.value))}
                onBlur={() => change(settled(entry))}
              />
              <input className="input mono" {...bind("default", text.document.defaultValue)} />
              <input className="input" {...bind("description", text.document.description)} />
              {duplicate && <p className="problem-note error">{text.form.duplicateKey}</p>}
            </div>
          );
        }}
      </RowList>
      <p className="hint">{text.document.parametersHint}</p>
    </div>
  );
}

function RunValues() {
  const text = useText().document;
  const declared = useDocument((state) => state.drawing.parameters);
  const names = useParameterNames();
  const values = useParameterValues();
  return (
    <section id={RUN_VALUES_ID} className="inspector-section">
      <div className="setting" data-long={areLong(names)}>
        <span className="setting-title">{text.runValues}</span>
        {names.map((name) => (
          <label key={name} className="run-value" title={lookUp(declared, name)?.description}>
            <code title={name}>{name}</code>
            <input
              className="input mono"
              placeholder={lookUp(declared, name)?.default ?? (name === BIZDATE ? text.yesterday : text.needsValue)}
              value={lookUp(values, name) ?? ""}
              spellCheck={false}
              data-own-undo
              onChange={(event) => setParameterValue(name, event.target.value)}
            />
          </label>
        ))}
        <p className="hint">{text.runValuesHint}</p>
      </div>
    </section>
  );
}
