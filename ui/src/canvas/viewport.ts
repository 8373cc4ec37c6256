import { useReactFlow } from "@xyflow/react";
import { useMemo } from "react";
import { STEP_SIZE, type Point } from "../document/layout";

export const CANVAS_ID = "canvas";
export const FIT = { padding: "32px", maxZoom: 1 } as const;

function bounds(): DOMRect {
  return document.getElementById(CANVAS_ID)?.getBoundingClientRect() ?? new DOMRect();
}

export function isOnCanvas({ x, y }: Point): boolean {
  const { left, right, top, bottom } = bounds();
  return x > left && x < right && y > top && y < bottom;
}

export function focusCanvas(): void {
  document.getElementById(CANVAS_ID)?.focus();
}

/** Conversions between the screen and the positions of steps. */
export function useViewportGeometry() {
  const { screenToFlowPosition, flowToScreenPosition } = useReactFlow();
  return useMemo(() => {
    /** The position of a step whose centre is at this point of the screen. */
    const stepAt = (screen: Point): Point => {
      const { x, y } = screenToFlowPosition(screen, { snapToGrid: false });
      return { x: x - STEP_SIZE.width / 2, y: y - STEP_SIZE.height / 2 };
    };
    return {
      stepAt,
      /** Where a step goes when nothing else says: at the left, with room for those that follow. */
      defaultSpot: (): Point => {
        const { left, top, height } = bounds();
        return screenToFlowPosition({ x: left + 48, y: top + height / 3 });
      },
      isInView: ({ x, y }: Point): boolean =>
        isOnCanvas(flowToScreenPosition({ x, y })) &&
        isOnCanvas(flowToScreenPosition({ x: x + STEP_SIZE.width, y: y + STEP_SIZE.height })),
    };
  }, [screenToFlowPosition, flowToScreenPosition]);
}
