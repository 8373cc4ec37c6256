import { useRef, useState, type PointerEvent } from "react";
import { createPortal } from "react-dom";
import { aimAt, hopUnder } from "../canvas/insertion";
import { StepIcon } from "../catalog/StepIcon";
import type { Point } from "../document/layout";
import { appendStep, dropStep } from "./adding";
import type { Match } from "./search";

const DRAG_THRESHOLD = 4;

const pointOf = (event: PointerEvent): Point => ({ x: event.clientX, y: event.clientY });

/** A step type to drag onto the canvas. It uses pointer events, since native drag-and-drop differs between webviews. */
export function PaletteItem({ match: { type, alias }, best }: { match: Match; best: boolean }) {
  const pressedAt = useRef<Point>(undefined);
  const [ghost, setGhost] = useState<Point>();

  function endDrag() {
    pressedAt.current = undefined;
    setGhost(undefined);
    aimAt(undefined);
  }

  return (
    <>
      <button
        type="button"
        className="side-item palette-item"
        title={ghost ? undefined : type.description}
        data-type={type.type}
        aria-current={best}
        onDoubleClick={() => appendStep(type)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) appendStep(type);
          if (event.key === "Escape") endDrag();
        }}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          pressedAt.current = pointOf(event);
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          const start = pressedAt.current;
          const now = pointOf(event);
          if (!start || (!ghost && Math.hypot(now.x - start.x, now.y - start.y) < DRAG_THRESHOLD)) return;
          setGhost(now);
          aimAt(hopUnder(now, type));
        }}
        onPointerUp={(event) => {
          if (pressedAt.current) dropStep(type, pointOf(event));
          endDrag();
        }}
        onPointerCancel={endDrag}
      >
        <StepIcon type={type} small />
        <span>{type.title}</span>
        {alias && <small>{alias}</small>}
      </button>
      {ghost &&
        createPortal(
          <div className="palette-ghost" style={{ left: ghost.x, top: ghost.y }}>
            <StepIcon type={type} />
            {type.title}
          </div>,
          document.body,
        )}
    </>
  );
}
