import {
  Background,
  Panel,
  ReactFlow,
  useReactFlow,
  type Connection,
  type Edge,
  type OnConnectEnd,
} from "@xyflow/react";
import { Maximize, Minus, MousePointer2, Network, Plus } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { IconButton } from "../controls/IconButton";
import { Placeholder } from "../controls/Placeholder";
import { addHop, hopRefusal } from "../document/actions";
import { MAIN_PORT, type Source } from "../document/hops";
import { arrange, GRID, positionOf } from "../document/layout";
import { edit, useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { useText } from "../i18n/language";
import { isRunning, useRun } from "../runs/store";
import { showPane, usePane } from "../shell/panes";
import { useGraph } from "./graph";
import { HopLine } from "./HopLine";
import { useReveal } from "./reveal";
import { StepCard } from "./StepCard";
import { CANVAS_ID, FIT, useViewportGeometry } from "./viewport";
import "@xyflow/react/dist/base.css";
import "./canvas.css";

const NODE_TYPES = { step: StepCard };
const EDGE_TYPES = { hop: HopLine };
const SNAP_GRID: [number, number] = [GRID, GRID];

function sourceOf({ source, sourceHandle }: Connection | Edge): Source {
  return { step: source, port: sourceHandle ?? MAIN_PORT };
}

const isValidConnection = (connection: Connection | Edge) => !hopRefusal(sourceOf(connection), connection.target);
const onConnect = (connection: Connection) => addHop(sourceOf(connection), connection.target);

/** A hop may be dropped anywhere on a step. One that a step refuses gets its reason. */
const onConnectEnd: OnConnectEnd = (event, { isValid, fromHandle, toNode }) => {
  const pointer = event instanceof MouseEvent ? event : event.changedTouches[0];
  if (isValid || fromHandle?.type !== "source" || !pointer) return;
  const card = document.elementFromPoint(pointer.clientX, pointer.clientY)?.closest<HTMLElement>(".step");
  const to = card?.dataset.step ?? toNode?.id;
  if (to !== undefined && to !== fromHandle.nodeId) {
    addHop({ step: fromHandle.nodeId, port: fromHandle.id ?? MAIN_PORT }, to);
  }
};

function onNodeClick(): void {
  if (useDocument.getState().kind === "workflow") return;
  if (usePane.getState() === "run" && !isRunning(useRun.getState())) showPane("preview");
}

export function Canvas() {
  const text = useText().canvas;
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  const graph = useGraph();
  // A canvas that starts empty must not jump when its first step is dropped.
  const [fitOnOpen] = useState(graph.nodes.length > 0);
  const ariaLabels = useMemo(
    () => ({
      "node.a11yDescription.default": words.stepKeys,
      "node.a11yDescription.keyboardDisabled": words.stepKeys,
      "edge.a11yDescription.default": text.hopKeys,
    }),
    [text, words],
  );
  useRevealedStepInView();
  return (
    <section id={CANVAS_ID} className="canvas" data-kind={kind} aria-label={text.title} tabIndex={-1}>
      <ReactFlow
        {...graph}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        isValidConnection={isValidConnection}
        onConnect={onConnect}
        onConnectEnd={onConnectEnd}
        onNodeClick={onNodeClick}
        ariaLabelConfig={ariaLabels}
        fitView={fitOnOpen}
        fitViewOptions={FIT}
        minZoom={0.1}
        maxZoom={1.75}
        snapToGrid
        snapGrid={SNAP_GRID}
        deleteKeyCode={null}
        elevateNodesOnSelect={false}
        elevateEdgesOnSelect={false}
        connectOnClick={false}
        zoomOnDoubleClick={false}
      >
        <Background gap={GRID * 2} />
        <ViewButtons />
      </ReactFlow>
      {graph.nodes.length === 0 && (
        <Placeholder icon={MousePointer2} title={words.empty}>
          <p>{words.emptyHint}</p>
        </Placeholder>
      )}
    </section>
  );
}

function useRevealedStepInView(): void {
  const { fitView, getZoom } = useReactFlow();
  const { isInView } = useViewportGeometry();
  useEffect(
    () =>
      useReveal.subscribe(({ request }) => {
        if (request?.step === undefined || isInView(positionOf(useDocument.getState().drawing.layout, request.step)))
          return;
        void fitView({ nodes: [{ id: request.step }], maxZoom: getZoom(), duration: 200 });
      }),
    [fitView, getZoom, isInView],
  );
}

function ViewButtons() {
  const text = useText().canvas;
  const words = useKindText();
  const { zoomIn, zoomOut, fitView } = useReactFlow();
  const empty = useDocument((state) => state.drawing.steps.length === 0);
  if (empty) return null;
  return (
    <Panel position="bottom-left" className="view-buttons">
      <IconButton icon={Minus} label={text.zoomOut} onClick={() => void zoomOut()} />
      <IconButton icon={Plus} label={text.zoomIn} onClick={() => void zoomIn()} />
      <IconButton icon={Maximize} label={text.fit} onClick={() => void fitView(FIT)} />
      <IconButton
        icon={Network}
        label={words.arrange}
        onClick={() => {
          edit(arrange);
          void fitView(FIT);
        }}
      />
    </Panel>
  );
}
