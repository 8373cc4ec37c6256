import { useCallback, useState } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { useStepType } from "../catalog/store";
import { ColumnHeadings } from "../controls/ColumnHeadings";
import { Prose } from "../controls/Prose";
import { useVirtualRows } from "../controls/useVirtualRows";
import { findStep, formatSource } from "../document/hops";
import { useDocument } from "../document/store";
import { useSubject } from "../document/subject";
import type { Problem, StepMetrics } from "../generated/api";
import { useText } from "../i18n/language";
import { LIMITS, SampleView } from "../preview/SampleView";
import { ProblemList, ProblemNotes } from "../problems/ProblemList";
import { placeOf, useProblemWording } from "../problems/wording";
import { PaneTools } from "../shell/PaneTools";
import { chooseBadRows } from "./show";

const ERRORS_PORT = "errors";
const COLUMNS = ["position", "field", "value", "reason"] as const;
/** The backend keeps no more of a step's bad rows. */
const KEPT = 1000;

interface Props {
  run: string;
  step: StepMetrics;
  /** Where the run saved these rows, if it did. */
  file: string | undefined;
}

/** Where each of a step's bad rows was, and why it is bad. */
export function RunBadRows({ run, step: { name, rows_bad: total }, file }: Props) {
  const text = useText().badRows;
  const type = useDocument((state) => findStep(state.drawing, name)?.type);
  const hasPort = useStepType(type)?.ports.includes(ERRORS_PORT);
  const [showsPort, setShowsPort] = useState(false);
  const expected = Math.min(total, KEPT);
  const { answer: rows, failure } = useAnswer(
    useCallback(async () => (expected > 0 ? call("run_bad_rows", { run, step: name }) : []), [run, name, expected]),
  );
  if (showsPort) return <ErrorsPort step={name} onBack={() => setShowsPort(false)} />;
  return (
    <div className="bad-row-reasons">
      <PaneTools>
        {rows && rows.length < total && <span className="muted">{text.first(rows.length, total)}</span>}
        {(file !== undefined || hasPort) && (
          <button
            type="button"
            className="button bad-rows-tool"
            title={file ?? text.portHint}
            onClick={() => (file === undefined ? setShowsPort(true) : chooseBadRows({ file }))}
          >
            {text.wholeRows}
          </button>
        )}
      </PaneTools>
      {failure ? <ProblemList problems={failure} /> : rows && <Reasons rows={rows} />}
    </div>
  );
}

function Reasons({ rows }: { rows: Problem[] }) {
  const text = useText();
  const word = useProblemWording();
  const [picked, setPicked] = useState<number>();
  const { scroller, indexes, above, below } = useVirtualRows(rows.length);
  const areMessages = rows[0]?.offset !== undefined;
  // An offset means nothing without its partition.
  const namesFiles = areMessages || rows.some(({ file }) => file !== rows[0]?.file);
  return (
    <>
      <div ref={scroller} className="scroll run-table" tabIndex={0}>
        <table
          className="reasons"
          data-messages={areMessages || undefined}
          aria-label={text.badRows.title}
          aria-rowcount={rows.length + 1}
        >
          <thead>
            <tr>
              <ColumnHeadings columns={COLUMNS} titles={text.badRows.columns} />
            </tr>
          </thead>
          <tbody>
            {above}
            {indexes.map((index) => {
              const row = rows[index];
              if (!row) return null;
              const place = { ...row, field: undefined, value: undefined, column: undefined };
              const position = [
                placeOf({ ...place, file: undefined }, text),
                namesFiles && row.file?.split(/[\\/]/).at(-1),
              ];
              return (
                <tr
                  key={index}
                  aria-rowindex={index + 2}
                  aria-current={index === picked}
                  onClick={() => setPicked(index === picked ? undefined : index)}
                >
                  <th scope="row" title={placeOf(place, text)}>
                    <button type="button">{position.filter(Boolean).join(" · ") || "–"}</button>
                  </th>
                  <td>{row.field}</td>
                  <td data-column="value">{row.value}</td>
                  <td>
                    <Prose text={word(row)} />
                  </td>
                </tr>
              );
            })}
            {below}
          </tbody>
        </table>
      </div>
      {picked !== undefined && (
        <div className="run-notes picked">
          <ProblemNotes problems={rows.slice(picked, picked + 1)} />
        </div>
      )}
    </>
  );
}

function ErrorsPort({ step, onBack }: { step: string; onBack: () => void }) {
  const text = useText().badRows;
  const subject = useSubject();
  const [rows, set] = useState<number>(LIMITS[0]);
  const source = formatSource({ step, port: ERRORS_PORT });
  const load = useCallback(
    () => call("preview", { subject, step: source, rows, pane: "badRows" }),
    [subject, source, rows],
  );
  return (
    <SampleView name={source} load={load} limit={{ rows, set }}>
      <button type="button" className="button bad-rows-tool" onClick={onBack}>
        {text.reasons}
      </button>
    </SampleView>
  );
}
