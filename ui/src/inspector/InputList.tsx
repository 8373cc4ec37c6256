import { ArrowDownUp, ArrowUp, ToggleLeft, ToggleRight, X } from "lucide-react";
import { useMemo } from "react";
import { lookUp } from "../backend/records";
import { findStepType, useCatalog } from "../catalog/store";
import { IconButton } from "../controls/IconButton";
import { addHop, toggleHops } from "../document/actions";
import { INPUT_KEYS, type Step } from "../document/drawing";
import { changeStep } from "../document/edits";
import { distinctSteps, formatSource, hopId, hopsOf, MAIN_PORT, parseSource, type Source } from "../document/hops";
import { edit, useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { movedUp } from "../form/RowList";
import type { StepType } from "../generated/api";
import type { Text } from "../i18n/texts";
import { useText } from "../i18n/language";

function outcomeOf({ port }: Source, text: Text): string {
  return lookUp(text.ports, port === MAIN_PORT ? "success" : port) ?? port;
}

/** A step's inputs in their order, and a way to connect one without the mouse. */
export function InputList({ step, type }: { step: Step; type: StepType | undefined }) {
  const text = useText();
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  const { inputs } = step;
  const ordered = kind === "pipeline";
  const max = type?.inputs.max ?? Infinity;
  const hasSides = max === 2;
  if (max === 0 && inputs.length === 0) return null;

  const setInputs = (changed: Source[]) =>
    edit((drawing) => changeStep(drawing, step.name, (current) => ({ ...current, inputs: changed })));
  const toggle = (index: number) =>
    toggleHops(hopsOf(useDocument.getState().drawing.steps).filter(({ id }) => id === hopId(step.name, index)));
  return (
    <div className="setting" data-setting={INPUT_KEYS[kind]}>
      <div className="setting-title">
        {words.inputs}
        {ordered && inputs.length === 2 && (
          <button type="button" className="link-button swap" onClick={() => setInputs(inputs.toReversed())}>
            <ArrowDownUp size={13} />
            {text.inspector.swap}
          </button>
        )}
      </div>
      {inputs.map((source, index) => (
        <div key={index} className="input-row" data-off={source.disabled}>
          {ordered && max > 1 && <small>{(hasSides && text.inspector.sides[index]) || index + 1}</small>}
          <code>{ordered ? formatSource(source) : source.step}</code>
          {source.disabled && <small>{text.canvas.hopOff}</small>}
          {!ordered && <small>{outcomeOf(source, text)}</small>}
          {ordered && inputs.length > 2 && index > 0 && (
            <IconButton icon={ArrowUp} label={text.form.moveUp} onClick={() => setInputs(movedUp(inputs, index))} />
          )}
          <IconButton
            icon={source.disabled ? ToggleLeft : ToggleRight}
            label={source.disabled ? text.canvas.enableHop : text.canvas.disableHop}
            onClick={() => toggle(index)}
          />
          <IconButton
            icon={X}
            label={text.inspector.disconnect}
            onClick={() => setInputs(inputs.toSpliced(index, 1))}
          />
        </div>
      ))}
      {inputs.length < max && <SourcePicker step={step} />}
      {!ordered && inputs.length === 0 && <p className="hint">{text.inspector.startsAtOnce}</p>}
    </div>
  );
}

function SourcePicker({ step }: { step: Step }) {
  const text = useText();
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  const catalog = useCatalog();
  const steps = useDocument((state) => state.drawing.steps);
  const sources = useMemo(() => {
    const connected = step.inputs.map(formatSource);
    return distinctSteps(steps)
      .filter((other) => other !== step)
      .flatMap(({ name, type }) =>
        (findStepType(catalog, kind, type)?.ports ?? [MAIN_PORT]).map((port) => ({ step: name, port })),
      )
      .filter((source) => !connected.includes(formatSource(source)));
  }, [catalog, kind, steps, step]);
  return (
    <select
      className="input muted"
      aria-label={words.addInput}
      value=""
      onChange={(event) => addHop(parseSource(event.target.value), step.name)}
    >
      <option value="">{words.addInput}</option>
      {sources.map((source) => (
        <option key={formatSource(source)} value={formatSource(source)}>
          {kind === "pipeline" ? formatSource(source) : `${source.step} · ${outcomeOf(source, text)}`}
        </option>
      ))}
    </select>
  );
}
