import { Pin, PinOff } from "lucide-react";
import { useMemo, useState } from "react";
import { call } from "../backend/call";
import { lookUp } from "../backend/records";
import { useStepType } from "../catalog/store";
import { Segments } from "../controls/Segments";
import type { Step } from "../document/drawing";
import { findStep, formatSource, MAIN_PORT } from "../document/hops";
import { useDocument } from "../document/store";
import { currentDrawn, pipelineSubject } from "../document/subject";
import type { Field } from "../generated/api";
import { useText } from "../i18n/language";
import { checkAgain, useOutline } from "../problems/outline";
import { reportFailure } from "../problems/report";
import { PaneTools } from "../shell/PaneTools";
import { ColumnProfile } from "./ColumnProfile";
import { DataGrid, type Change, type Picked } from "./DataGrid";
import { rowsOf, SampleNotes, SampleSize, SampleTools, type Limit } from "./SampleView";
import { usePortSample } from "./usePortSample";

/** An output adds no field: a column of another name is only mapped. */
function changesBetween(entering: Field[], leaving: Field[], adds: boolean): Map<string, Change> {
  const types = new Map(entering.map(({ name, type }) => [name, type]));
  const changed = leaving.filter(({ name, type }) => types.get(name) !== type && (adds || types.has(name)));
  return new Map(changed.map(({ name }) => [name, types.has(name) ? "retyped" : "added"]));
}

/** The rows that enter a step, beside those that leave it. */
export function StepPreview({ step, limit }: { step: Step; limit: Limit }) {
  const text = useText();
  const words = text.preview;
  const type = useStepType(step.type);
  const writes = type?.category === "output";
  // An output has no main port on the canvas, yet its preview shows the rows that it would write.
  const ports = [...new Set([MAIN_PORT, ...(type?.ports ?? [])])];
  const [port, setPort] = useState(MAIN_PORT);
  const [chosenInput, setInput] = useState<string>();
  const off = useOutline((outline) => outline.off);
  const inputs = step.inputs.filter((each) => !each.disabled && !off.includes(each.step));
  const input = inputs.find((each) => formatSource(each) === chosenInput) ?? inputs[0];
  const output = { step: step.name, port };

  const leaves = usePortSample(output, { pane: "leaving", rows: limit.rows });
  const enters = usePortSample(input, { pane: "entering", rows: limit.rows, entering: step.name });
  const [entering, leaving] = [input && rowsOf(enters), rowsOf(leaves)];
  const changes = useMemo(
    () => entering && leaving && changesBetween(entering.fields, leaving.fields, !writes || port !== MAIN_PORT),
    [entering, leaving, writes, port],
  );

  const known = useOutline((outline) => outline.problems);
  const [picked, setPicked] = useState<Picked & { enters: boolean }>();
  const pickEntering = (column?: Picked) => setPicked(column && { ...column, enters: true });
  const pickLeaving = (column?: Picked) => setPicked(column && { ...column, enters: false });

  return (
    <div className="sample" data-picked={picked && input && (picked.enters ? "entering" : "leaving")}>
      <PaneTools>
        <strong className="sample-name">{step.name}</strong>
        <SampleTools
          limit={limit}
          onRefresh={() => {
            enters.reload();
            leaves.reload();
          }}
        />
      </PaneTools>
      {input && (
        <section className="sample-side" aria-label={words.entering} aria-busy={enters.loading}>
          <header>
            <h3>{words.entering}</h3>
            {inputs.length > 1 ? (
              <select
                className="input quiet mono"
                aria-label={words.input}
                value={formatSource(input)}
                onChange={({ target }) => setInput(target.value)}
              >
                {inputs.map((each, index) => (
                  <option key={index}>{formatSource(each)}</option>
                ))}
              </select>
            ) : (
              <code>{formatSource(input)}</code>
            )}
            <SampleSize sample={entering} />
            <PinButton step={input.step} />
          </header>
          {entering ? (
            <DataGrid
              entering
              label={words.entering}
              fields={entering.fields}
              rows={entering.rows}
              picked={picked?.enters ? picked.name : undefined}
              onPick={pickEntering}
            />
          ) : (
            <p className="sample-note">{enters.loading ? words.loading : words.nothingEnters}</p>
          )}
        </section>
      )}
      <section className="sample-side" aria-label={words.leaving} aria-busy={leaves.loading}>
        <header>
          <h3>{writes && port === MAIN_PORT ? words.written : words.leaving}</h3>
          {ports.length > 1 && (
            <Segments
              label={words.port}
              value={port}
              options={ports.map((value) => ({ value, label: lookUp(text.ports, value) ?? value }))}
              onChange={setPort}
            />
          )}
          <SampleSize sample={leaving} />
          <PinButton step={step.name} />
        </header>
        <SampleNotes reply={leaves} known={known} />
        {leaving && (
          <DataGrid
            label={step.name}
            fields={leaving.fields}
            rows={leaving.rows}
            changes={changes}
            picked={picked?.enters ? undefined : picked?.name}
            onPick={pickLeaving}
          />
        )}
      </section>
      {picked?.enters && entering && (
        <ColumnProfile sample={entering} source={input} picked={picked} onPick={pickEntering} />
      )}
      {picked?.enters === false && leaving && (
        <ColumnProfile sample={leaving} source={output} renames={!writes} picked={picked} onPick={pickLeaving} />
      )}
    </div>
  );
}

/** Only a step that reads from outside has a sample to pin. */
function PinButton({ step }: { step: string }) {
  const words = useText().preview;
  const type = useStepType(useDocument((state) => findStep(state.drawing, step)?.type));
  const pinned = useOutline((outline) => outline.pinned.includes(step));
  const [busy, setBusy] = useState(false);
  if (type?.inputs.max !== 0) return null;

  function toggle() {
    setBusy(true);
    call(pinned ? "unpin" : "pin", { subject: pipelineSubject(currentDrawn()), step })
      .then(checkAgain, reportFailure)
      .finally(() => setBusy(false));
  }

  const Icon = pinned ? PinOff : Pin;
  return (
    <button
      type="button"
      className="pin-button"
      title={pinned ? words.unpinHint : words.pinHint}
      aria-pressed={pinned}
      disabled={busy}
      onClick={toggle}
    >
      <Icon size={12} />
      {pinned ? words.unpin : words.pin}
    </button>
  );
}
