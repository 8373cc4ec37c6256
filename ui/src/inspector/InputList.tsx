import { ArrowDownUp, ArrowUp, X } from "lucide-react";
import { useMemo } from "react";
import { findStepType, useCatalog } from "../catalog/store";
import { IconButton } from "../controls/IconButton";
import { addHop } from "../document/actions";
import { changeStep, withInputs } from "../document/edits";
import { distinctSteps, formatSource, inputsOf, MAIN_PORT, parseSource, type Source } from "../document/hops";
import { edit, useDocument } from "../document/store";
import { movedUp } from "../form/RowList";
import type { StepEntry, StepType } from "../generated/api";
import { useText } from "../i18n/language";

/** A step's inputs in their order, and a way to connect one without the mouse. */
export function InputList({ step, type }: { step: StepEntry; type: StepType | undefined }) {
  const text = useText();
  const inputs = inputsOf(step);
  const max = type?.inputs.max ?? Infinity;
  const hasSides = max === 2;
  if (max === 0 && inputs.length === 0) return null;

  const setInputs = (changed: Source[]) =>
    edit((pipeline) => changeStep(pipeline, step.name, (current) => withInputs(current, changed)));
  return (
    <div className="setting" data-setting="from">
      <div className="setting-title">
        {text.inspector.inputs}
        {inputs.length === 2 && (
          <button type="button" className="link-button swap" onClick={() => setInputs(inputs.toReversed())}>
            <ArrowDownUp size={13} />
            {text.inspector.swap}
          </button>
        )}
      </div>
      {inputs.map((source, index) => (
        <div key={index} className="input-row">
          {max > 1 && <small>{(hasSides && text.inspector.sides[index]) || index + 1}</small>}
          <code>{formatSource(source)}</code>
          {inputs.length > 2 && index > 0 && (
            <IconButton icon={ArrowUp} label={text.form.moveUp} onClick={() => setInputs(movedUp(inputs, index))} />
          )}
          <IconButton
            icon={X}
            label={text.inspector.disconnect}
            onClick={() => setInputs(inputs.toSpliced(index, 1))}
          />
        </div>
      ))}
      {inputs.length < max && <SourcePicker step={step} />}
    </div>
  );
}

function SourcePicker({ step }: { step: StepEntry }) {
  const text = useText().inspector;
  const catalog = useCatalog();
  const steps = useDocument((state) => state.pipeline.steps);
  const sources = useMemo(() => {
    const connected = inputsOf(step).map(formatSource);
    return distinctSteps(steps)
      .filter((other) => other !== step)
      .flatMap(({ name, type }) =>
        (findStepType(catalog, type)?.ports ?? [MAIN_PORT]).map((port) => formatSource({ step: name, port })),
      )
      .filter((source) => !connected.includes(source));
  }, [catalog, steps, step]);
  return (
    <select
      className="input muted"
      aria-label={text.addInput}
      value=""
      onChange={(event) => addHop(parseSource(event.target.value), step.name)}
    >
      <option value="">{text.addInput}</option>
      {sources.map((source) => (
        <option key={source}>{source}</option>
      ))}
    </select>
  );
}
