import { Background, ReactFlow, useReactFlow, useViewportStore, type Viewport } from "@xyflow/react";
import { useEffect, useMemo, useState, type DragEvent } from "react";
import { GRID, positionOf } from "../document/layout";
import { useDocument } from "../document/store";
import { useText } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { useProject } from "../project/store";
import { ContextMenu } from "./ContextMenu";
import { EmptyCanvas } from "./EmptyCanvas";
import { GESTURES, openMenu } from "./gestures";
import { useGraph } from "./graph";
import { HopLine } from "./HopLine";
import { useCanvasKeyboard } from "./keyboard";
import { NoteCard } from "./NoteCard";
import { editNote } from "./noting";
import { Connector, QuickAdd } from "./Pickers";
import { openPopup, usePopup } from "./popups";
import { useReveal } from "./reveal";
import { addDropped, carriesSource } from "./sources";
import { StepCard } from "./StepCard";
import {
  attachView,
  bringIntoView,
  CANVAS_ID,
  FIT,
  fitView,
  focusCanvas,
  pointOf,
  stepAt,
  trackPointer,
} from "./viewport";
import { ViewTools } from "./ViewTools";
import "@xyflow/react/dist/base.css";
import "./canvas.css";
import "./hops.css";

/** Below it, steps are plain boxes. Drawing hundreds in full makes dragging slow where there is no graphics card. */
const LEGIBLE_ZOOM = 0.3;

const NODE_TYPES = { step: StepCard, note: NoteCard };
const EDGE_TYPES = { hop: HopLine };
const SNAP_GRID: [number, number] = [GRID, GRID];

/** Where the user left each document, by its full path. */
const viewports = new Map<string, Viewport>();

function documentKey(): string {
  return `${useProject.getState().tree?.root ?? ""}/${useDocument.getState().path ?? ""}`;
}

export function Canvas() {
  const text = useText().canvas;
  const kind = useDocument((state) => state.kind);
  const isEmpty = useDocument(({ drawing }) => drawing.steps.length === 0 && !drawing.notes?.length);
  const dropping = useDropping();
  useCanvasKeyboard();
  useAttachedView();
  return (
    <>
      <section
        id={CANVAS_ID}
        className="canvas"
        data-kind={kind}
        aria-label={text.title}
        tabIndex={-1}
        onPointerMove={(event) => trackPointer(pointOf(event))}
        onPointerLeave={() => trackPointer(undefined)}
        onContextMenu={openMenu}
        {...dropping}
      >
        <Flow />
        {isEmpty && <EmptyCanvas />}
      </section>
      <Popups />
    </>
  );
}

function Flow() {
  const text = useText().canvas;
  const graph = useGraph();
  const isFar = useViewportStore(({ transform: [, , zoom] }) => zoom < LEGIBLE_ZOOM);
  const [opening] = useState(() => {
    const key = documentKey();
    const defaultViewport = viewports.get(key);
    return {
      defaultViewport,
      // A canvas that starts empty must not jump when its first step is dropped.
      fitView: !defaultViewport && graph.nodes.length > 0,
      onMoveEnd: (_event: unknown, viewport: Viewport) => void viewports.set(key, viewport),
    };
  });
  // The panes around the first document to open take their room only after its canvas is measured.
  useEffect(() => {
    if (!opening.fitView) return;
    let frame = requestAnimationFrame(() => (frame = requestAnimationFrame(fitView)));
    return () => cancelAnimationFrame(frame);
  }, [opening]);
  const ariaLabels = useMemo(
    () => ({
      "node.a11yDescription.default": text.stepKeys,
      "node.a11yDescription.keyboardDisabled": text.stepKeys,
      "edge.a11yDescription.default": text.hopKeys,
    }),
    [text],
  );
  return (
    <ReactFlow
      {...graph}
      {...opening}
      {...GESTURES}
      className={isFar ? "far" : undefined}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      ariaLabelConfig={ariaLabels}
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
      {!isFar && <Background gap={GRID * 2} />}
      <ViewTools />
    </ReactFlow>
  );
}

function Popups() {
  const popup = usePopup();
  if (popup?.kind === "add") return <QuickAdd {...popup} />;
  if (popup?.kind === "connect") return <Connector {...popup} />;
  return popup && <ContextMenu {...popup} />;
}

function useAttachedView(): void {
  const flow = useReactFlow();
  useEffect(() => {
    attachView(flow);
    return () => attachView(undefined);
  }, [flow]);
  useEffect(() => {
    const stopRevealing = useReveal.subscribe(({ request }) => {
      if (request?.step !== undefined) bringIntoView(positionOf(useDocument.getState().drawing.layout, request.step));
    });
    return () => {
      stopRevealing();
      openPopup(undefined);
      editNote(undefined);
    };
  }, []);
}

function useDropping() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    // A file that misses the canvas would open in place of the designer.
    const refuse = (event: globalThis.DragEvent) => {
      if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.dataTransfer.dropEffect = "none";
    };
    window.addEventListener("dragover", refuse);
    return () => window.removeEventListener("dragover", refuse);
  }, []);
  return {
    "data-dropping": isOver || undefined,
    onDragOver: (event: DragEvent) => {
      if (!carriesSource(event.dataTransfer)) return;
      event.preventDefault();
      event.dataTransfer.dropEffect = "copy";
      setOver(true);
    },
    onDragLeave: () => setOver(false),
    onDrop: (event: DragEvent) => {
      setOver(false);
      if (!carriesSource(event.dataTransfer)) return;
      event.preventDefault();
      addDropped(event.dataTransfer, stepAt(pointOf(event))).catch(reportFailure);
      focusCanvas();
    },
  };
}
