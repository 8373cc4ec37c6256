import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";

export const ROW_HEIGHT = 24;

/** For a table that has only the rows in view in the page: their indexes, and the blank rows that go around them. */
export function useVirtualRows(count: number, height = ROW_HEIGHT) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    overscan: 12,
  });
  const items = virtual.getVirtualItems();
  return {
    scroller,
    indexes: items.map(({ index }) => index),
    above: <tr aria-hidden style={{ height: items[0]?.start ?? 0 }} />,
    below: <tr aria-hidden style={{ height: virtual.getTotalSize() - (items.at(-1)?.end ?? 0) }} />,
  };
}
