import { Trash } from "lucide-react";
import { useState } from "react";
import { lookUp, withKey } from "../backend/records";
import { StepIcon } from "../catalog/StepIcon";
import { useStepType } from "../catalog/store";
import { focusedTextControl } from "../controls/focus";
import { IconButton } from "../controls/IconButton";
import { Hint } from "../controls/Prose";
import { deleteSelection } from "../document/actions";
import type { Step } from "../document/drawing";
import { changeStep, isNameTaken, isStepName, renameStep } from "../document/edits";
import { formatSource, MAIN_PORT } from "../document/hops";
import { edit, onlyStep, useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import type { Schema } from "../form/schema";
import { isWithin, type Scope } from "../form/scope";
import { SettingsForm } from "../form/SettingsForm";
import { useHiveForm } from "../hive/form";
import { withOpenName } from "../hive/proposals";
import { useText } from "../i18n/language";
import { fieldsAt, useOutline, useProblems } from "../problems/outline";
import { ProblemNotes } from "../problems/ProblemList";
import { Watermarks } from "../progress/Watermarks";
import { InputList } from "./InputList";
import { useScrolling } from "./useScrolling";

export function StepInspector({ step }: { step: Step }) {
  const text = useText().inspector;
  const words = useKindText();
  const type = useStepType(step.type);
  const schema = type?.schema as Schema | undefined;
  const form = useHiveForm(step, schema ?? {});
  const outline = useOutline((state) => state.steps);
  const proposals = useOutline((state) => lookUp(state.proposals, step.name));
  const problems = useProblems().filter((problem) => problem.step === step.name);
  const body = useScrolling(step.name);

  const change = (changed: (step: Step) => Step) =>
    edit((drawing) => changeStep(drawing, step.name, changed), { group: focusedTextControl() });
  const scope: Scope = {
    inputs: step.inputs.map((source) => ({
      name: formatSource(source).replace(".", "_"),
      fields: fieldsAt(outline, source),
    })),
    output: fieldsAt(outline, { step: step.name, port: MAIN_PORT }),
    problems,
    proposals: withOpenName(step, proposals),
    hive: form.hive,
    settings: step.settings,
    setSettings: (settings) => change((current) => ({ ...current, settings })),
  };
  const shownKeys = schema ? Object.keys({ ...schema.properties, ...scope.settings }) : [];
  const general = problems.filter((problem) => !shownKeys.some((key) => isWithin(problem, key)));

  return (
    <>
      <header className="inspector-header">
        <StepIcon type={type} />
        <div>
          <h2>{type?.title ?? words.unknownType}</h2>
          <code>{step.type}</code>
        </div>
        <IconButton icon={Trash} label={words.deleteStep} onClick={deleteSelection} />
      </header>
      <div ref={body} className="scroll">
        <section className="inspector-section">
          <Hint text={type?.description ?? words.unknownTypeHint} />
          <div className="step-identity">
            <NameBox name={step.name} />
            <label className="setting">
              <span className="setting-title">{text.label}</span>
              <input
                className="input"
                placeholder={text.labelHint}
                value={step.label ?? ""}
                onChange={({ target }) => change((current) => withKey(current, "label", target.value || undefined))}
              />
            </label>
          </div>
          <InputList step={step} type={type} />
          <ProblemNotes problems={general} />
        </section>
        <section key={step.name} className="inspector-section">
          {schema ? (
            <SettingsForm schema={form.schema} scope={scope} />
          ) : (
            <pre className="raw-settings">{JSON.stringify(scope.settings, null, 2)}</pre>
          )}
        </section>
        <Watermarks step={step.name} />
      </div>
    </>
  );
}

/** Renames on Enter or blur, so that hops never follow a name that is half typed. */
function NameBox({ name }: { name: string }) {
  const text = useText().inspector;
  const words = useKindText();
  const steps = useDocument((state) => state.drawing.steps);
  const [draft, setDraft] = useState<{ of: string; typed: string }>();
  const typed = draft?.of === name ? draft.typed : name;
  const others = steps.filter((step) => step.name !== name);
  const taken = isNameTaken(others, typed) ? words.nameTaken : undefined;
  const fault = typed === name ? undefined : isStepName(typed) ? taken : text.nameInvalid;

  function apply() {
    if (typed !== name && !fault) edit((drawing) => renameStep(drawing, name, typed), { select: onlyStep(typed) });
    setDraft(undefined);
  }

  return (
    <>
      <label className="setting">
        <span className="setting-title">{text.name}</span>
        <input
          className="input mono"
          aria-invalid={fault !== undefined}
          value={typed}
          spellCheck={false}
          data-applies-on-blur
          data-own-undo={typed !== name || undefined}
          onChange={(event) => setDraft({ of: name, typed: event.target.value })}
          onBlur={apply}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing) return;
            if (event.key === "Enter" && !fault) apply();
            if (event.key === "Escape") setDraft(undefined);
          }}
        />
      </label>
      {fault && <p className="problem-note error">{fault}</p>}
    </>
  );
}
