import { CircleHelp, Trash } from "lucide-react";
import { useState } from "react";
import { lookUp, withKey } from "../backend/records";
import { StepIcon } from "../catalog/StepIcon";
import { useStepType } from "../catalog/store";
import { focusedTextControl } from "../controls/focus";
import { IconButton } from "../controls/IconButton";
import { Hint } from "../controls/Prose";
import { deleteSelection } from "../document/actions";
import type { Step } from "../document/drawing";
import { changeStep } from "../document/edits";
import { formatSource, MAIN_PORT } from "../document/hops";
import { edit } from "../document/store";
import { useKindText } from "../document/wording";
import { PlacementSection } from "../engines/Placement";
import { withoutInput } from "../form/relevance";
import type { Schema } from "../form/schema";
import { isWithin, type Scope } from "../form/scope";
import { SettingsForm } from "../form/SettingsForm";
import { useHiveForm } from "../hive/form";
import { withOpenName } from "../hive/proposals";
import { useText } from "../i18n/language";
import { kafkaSchema } from "../kafka/form";
import { fieldsAt, useOutline, useProblemsOf } from "../problems/outline";
import { ProblemNotes } from "../problems/ProblemList";
import { Watermarks } from "../progress/Watermarks";
import { InputList } from "./InputList";
import { renameStep, stepNameFault } from "./rename";
import { StepHelp } from "./StepHelp";
import { useScrolling } from "./useScrolling";

export function StepInspector({ step }: { step: Step }) {
  const text = useText().inspector;
  const words = useKindText();
  const type = useStepType(step.type);
  const schema = type?.schema as Schema | undefined;
  const form = useHiveForm(step, kafkaSchema(step, schema ?? {}));
  const standsAlone = type?.inputs.min === 0 && type.inputs.max !== 0 && step.inputs.length === 0;
  const outline = useOutline((state) => state.steps);
  const proposals = useOutline((state) => lookUp(state.proposals, step.name));
  const problems = useProblemsOf(step.name);
  const body = useScrolling(step.name);
  const [helpFor, setHelpFor] = useState<string>();
  const helps = type !== undefined && helpFor === step.name;

  const change = (changed: (step: Step) => Step) =>
    edit((drawing) => changeStep(drawing, step.name, changed), { group: focusedTextControl() });
  const scope: Scope = {
    step,
    inputs: step.inputs
      .filter(({ disabled }) => !disabled)
      .map((source) => ({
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
        {type && (
          <IconButton
            icon={CircleHelp}
            label={text.help.title}
            aria-pressed={helps}
            onClick={() => setHelpFor(helps ? undefined : step.name)}
          />
        )}
        <IconButton icon={Trash} label={words.deleteStep} onClick={deleteSelection} />
      </header>
      {helps && <StepHelp type={type} />}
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
            <SettingsForm schema={standsAlone ? withoutInput(form.schema) : form.schema} scope={scope} />
          ) : (
            <pre className="raw-settings">{JSON.stringify(scope.settings, null, 2)}</pre>
          )}
        </section>
        <PlacementSection step={step.name} />
        <Watermarks step={step.name} />
      </div>
    </>
  );
}

/** Renames on Enter or blur, so that hops never follow a name that is half typed. */
function NameBox({ name }: { name: string }) {
  const text = useText();
  const [draft, setDraft] = useState<{ of: string; typed: string }>();
  const typed = draft?.of === name ? draft.typed : name;
  const fault = stepNameFault(name, typed, text);

  function apply() {
    if (!fault) void renameStep(name, typed);
    setDraft(undefined);
  }

  return (
    <>
      <label className="setting">
        <span className="setting-title">{text.inspector.name}</span>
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
