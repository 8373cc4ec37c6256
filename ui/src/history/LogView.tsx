import { ScrollText } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { call } from "../backend/call";
import { poll } from "../backend/polling";
import { Placeholder } from "../controls/Placeholder";
import { useVirtualRows } from "../controls/useVirtualRows";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";
import { SHOW_MS } from "../runs/store";

const LINE_HEIGHT = 18;

/** The log's lines so far. The last is the one still being written, and is usually empty. */
function useLog(run: string, live: boolean) {
  const offset = useRef(0);
  const [log, setLog] = useState<{ lines?: string[]; failure?: Problem[] }>({});
  useEffect(
    () =>
      poll({
        ask: () => call("run_log", { run, from: offset.current }),
        show: ({ text, next }) => {
          const hasMore = next !== offset.current;
          offset.current = next;
          setLog((last) => {
            const { lines = [""] } = last;
            return hasMore || !last.lines
              ? { lines: lines.slice(0, -1).concat(`${lines.at(-1) ?? ""}${text}`.split("\n")) }
              : last;
          });
          if (hasMore && !live) return 0;
          return live ? SHOW_MS : undefined;
        },
        fail: (failure) => setLog((last) => ({ ...last, failure })),
      }),
    [run, live],
  );
  return log;
}

/** A run's log. It keeps its end in view until the user scrolls away. */
export function LogView({ run, live }: { run: string; live: boolean }) {
  const text = useText().history;
  const { lines, failure } = useLog(run, live);
  const count = lines ? lines.length - Number(lines.at(-1) === "") : 0;
  const { scroller, indexes, above, below } = useVirtualRows(count, LINE_HEIGHT);
  const followed = useRef(0);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    if (box.scrollTop + box.clientHeight + LINE_HEIGHT >= followed.current) box.scrollTop = box.scrollHeight;
    followed.current = box.scrollHeight;
  }, [count, scroller]);

  if (failure) return <ProblemList problems={failure} />;
  if (lines && count === 0) return <Placeholder icon={ScrollText} title={text.emptyLog} />;
  return (
    <div ref={scroller} className="scroll run-log" role="log" aria-live="off" tabIndex={0}>
      <table role="presentation">
        <tbody>
          {above}
          {indexes.map((index) => (
            <tr key={index} style={{ height: LINE_HEIGHT }}>
              <td>{lines?.[index]}</td>
            </tr>
          ))}
          {below}
        </tbody>
      </table>
    </div>
  );
}
