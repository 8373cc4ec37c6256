import { Handle, Position, useUpdateNodeInternals, type NodeProps } from "@xyflow/react";
import { Pin } from "lucide-react";
import { memo, useEffect, useRef } from "react";
import { lookUp } from "../backend/records";
import { showBadRows } from "../bad-rows/show";
import { StepIcon } from "../catalog/StepIcon";
import { useStepType } from "../catalog/store";
import { findStep, MAIN_PORT } from "../document/hops";
import { useDocument } from "../document/store";
import { PlacementMark } from "../engines/Placement";
import { settingOfFormat } from "../form/schema";
import { useText } from "../i18n/language";
import { ActionProgress } from "../ledger/ActionProgress";
import { useLineage } from "../lineage/store";
import { useOutline, useProblemsOf, worstSeverity } from "../problems/outline";
import { useProblemWording } from "../problems/wording";
import { openDocument } from "../project/documents";
import { documentName } from "../project/paths";
import { useNamedDocument } from "../project/useNamedDocument";
import { StateIcon } from "../runs/StateIcon";
import { useCurrentReport } from "../runs/store";
import type { StepNode } from "./graph";

type Props = Pick<NodeProps<StepNode>, "id" | "data">;

/** A step on the canvas: its input on the left, its main port on the right, and its other ports below. */
function Card({ id, data }: Props) {
  const { label, hasInputs, usedPorts, isBottleneck } = data;
  const isOff = useOutline((outline) => outline.off.includes(id));
  const isPinned = useOutline((outline) => outline.pinned.includes(id));
  const traced = useLineage((lineage) => lookUp(lineage, id)?.join(", "));
  const isAction = useDocument((state) => state.kind === "workflow");
  const text = useText();
  const type = useStepType(data.type);
  // A hop needs a handle at each end, even where the document is wrong to draw it.
  const takesInput = type?.inputs.max !== 0 || hasInputs;
  const ports = [...new Set([...(type?.ports ?? [MAIN_PORT]), ...usedPorts])];
  const sidePorts = ports.filter((port) => port !== MAIN_PORT);
  useRemeasuredHandles(id, `${String(takesInput)} ${ports.join()}`);

  const documentKey = settingOfFormat(type?.schema ?? {}, "document");
  const named = useNamedDocument(
    useDocument(({ drawing }) => documentKey && lookUp(findStep(drawing, id)?.settings, documentKey)),
  );
  const title = label ?? id;
  return (
    <div
      className={type ? "step" : "step unknown"}
      data-step={id}
      data-off={isOff || undefined}
      data-bottleneck={isBottleneck || undefined}
      data-traced={traced !== undefined || undefined}
      title={isOff ? text.canvas.off : undefined}
      onDoubleClick={() => named !== undefined && void openDocument(named)}
    >
      <StepIcon type={type} />
      <div className="step-text">
        <strong title={title}>{title}</strong>
        <span title={named}>{named === undefined ? (type?.title ?? data.type) : documentName(named)}</span>
      </div>
      {isPinned && (
        <span className="step-pin" role="img" aria-label={text.canvas.pinned} title={text.canvas.pinned}>
          <Pin size={10} />
        </span>
      )}
      {isBottleneck && <span className="step-bottleneck">{text.canvas.bottleneck}</span>}
      {traced && (
        <span className="step-traced" title={traced}>
          {traced}
        </span>
      )}
      <PlacementMark step={id} />
      <ProblemMark step={id} />
      {isAction ? <ActionProgress action={id} /> : <Counts step={id} isOutput={type?.category === "output"} />}
      {takesInput && <Handle type="target" position={Position.Left} className="port input-port" />}
      {ports.includes(MAIN_PORT) && (
        <Handle
          type="source"
          id={MAIN_PORT}
          position={Position.Right}
          className="port"
          title={isAction ? text.ports.success : undefined}
          data-port={MAIN_PORT}
        />
      )}
      {sidePorts.map((port, index) => (
        <Handle
          key={port}
          type="source"
          id={port}
          position={Position.Bottom}
          className={usedPorts.includes(port) ? "port side-port used" : "port side-port"}
          style={{ left: `${((index + 1) / (sidePorts.length + 1)) * 100}%` }}
          data-port={port}
        >
          <span>{lookUp(text.ports, port) ?? port}</span>
        </Handle>
      ))}
    </div>
  );
}

/** A move does not draw a card again. */
export const StepCard = memo(Card, (was, now) => was.data === now.data);

/** React Flow measures handles when a node appears, and must be told when they change. */
function useRemeasuredHandles(id: string, handles: string): void {
  const remeasure = useUpdateNodeInternals();
  const measured = useRef(handles);
  useEffect(() => {
    if (measured.current !== handles) remeasure(id);
    measured.current = handles;
  }, [id, handles, remeasure]);
}

function ProblemMark({ step }: { step: string }) {
  const word = useProblemWording();
  const problems = useProblemsOf(step);
  const severity = worstSeverity(problems);
  if (!severity) return null;
  return (
    <span className={`step-problems count ${severity}`} title={problems.map(word).join("\n")}>
      {problems.length}
    </span>
  );
}

function Counts({ step, isOutput }: { step: string; isOutput: boolean }) {
  const { runs: text, canvas, kafka } = useText();
  const metrics = useCurrentReport((report) => report?.steps.find(({ name }) => name === step));
  if (!metrics) return null;
  const rows = isOutput ? metrics.rows_in - metrics.rows_filtered - metrics.rows_bad : metrics.rows_out;
  return (
    <div className="step-counts">
      <StateIcon state={metrics.state} />
      <span>{metrics.is_uncounted ? text.state[metrics.state] : text.rows(rows)}</span>
      {metrics.lag !== undefined && (metrics.lag > 0 || metrics.state === "running") && (
        <span className="lag" title={kafka.lagHint}>
          {kafka.lag(metrics.lag)}
        </span>
      )}
      {metrics.rows_bad > 0 && (
        <button
          type="button"
          className="bad nodrag"
          title={canvas.showBadRows}
          onClick={(event) => {
            // Selecting the step would show its preview instead.
            event.stopPropagation();
            showBadRows(step);
          }}
        >
          {text.badRows(metrics.rows_bad)}
        </button>
      )}
    </div>
  );
}
