import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useLayoutEffect, useRef, useState } from "react";

/** For a list of lines of any height that shares its scroller with other content: the lines in view, and the list's props. */
export function useVirtualLines(lines: { key: string }[], scroller: HTMLElement | null, usualHeight: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  // Whatever moves the list, such as a new pipeline above it, also gives it new lines.
  useLayoutEffect(() => setTop(ref.current?.offsetTop ?? 0), [lines]);
  const virtual = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: () => usualHeight,
    scrollMargin: top,
    overscan: 20,
  });
  const items = virtual.getVirtualItems();
  const style = { height: virtual.getTotalSize(), paddingTop: (items[0]?.start ?? top) - top };
  return { items, measure: virtual.measureElement, list: { ref, style } };
}
