import { ScrollText } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { FilterBox } from "../controls/FilterBox";
import { Placeholder } from "../controls/Placeholder";
import { useVirtualRows } from "../controls/useVirtualRows";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";
import { filtered, LEVELS, MOST_LINES, useLog, type LogFilter, type LogLine } from "./log";
import "./log.css";

const LINE_HEIGHT = 18;

export function LogView({ run, live }: { run: string; live: boolean }) {
  const text = useText().history;
  const { lines, failure } = useLog(run, live);
  const [filter, setFilter] = useState<LogFilter>({ level: LEVELS[0], source: "", text: "" });
  const shown = useMemo(() => filtered(lines ?? [], filter), [lines, filter]);
  const sources = useMemo(() => new Set(lines?.map(({ source }) => source)), [lines]);
  if (failure) return <ProblemList problems={failure} />;
  if (!lines) return null;
  if (lines.length === 0) return <Placeholder icon={ScrollText} title={text.emptyLog} />;
  return (
    <>
      <div className="run-bar">
        <select
          className="input"
          aria-label={text.logLevel}
          value={filter.level}
          onChange={(event) => setFilter({ ...filter, level: event.target.value })}
        >
          {LEVELS.map((level) => (
            <option key={level} value={level}>
              {text.logLevels[level]}
            </option>
          ))}
        </select>
        <select
          className="input"
          aria-label={text.logStep}
          value={filter.source}
          onChange={(event) => setFilter({ ...filter, source: event.target.value })}
        >
          {[...new Set(["", filter.source, ...sources])].sort().map((source) => (
            <option key={source} value={source}>
              {source || text.allSteps}
            </option>
          ))}
        </select>
        <FilterBox
          label={text.logSearch}
          value={filter.text}
          onChange={(typed) => setFilter({ ...filter, text: typed })}
        />
        <span className="muted">{text.logLines(shown.length, lines.length, lines.length === MOST_LINES)}</span>
      </div>
      {shown.length > 0 ? (
        <Lines key={JSON.stringify(filter)} lines={shown} />
      ) : (
        <Placeholder icon={ScrollText} title={text.noLines} />
      )}
    </>
  );
}

/** They keep their end in view until the user scrolls away. */
function Lines({ lines }: { lines: LogLine[] }) {
  const { scroller, indexes, above, below } = useVirtualRows(lines.length, LINE_HEIGHT);
  const followed = useRef(0);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    if (box.scrollTop + box.clientHeight + LINE_HEIGHT >= followed.current) box.scrollTop = box.scrollHeight;
    followed.current = box.scrollHeight;
  }, [lines, scroller]);
  return (
    <div ref={scroller} className="scroll run-log" role="log" aria-live="off" tabIndex={0}>
      <table role="presentation">
        <tbody>
          {above}
          {indexes.map((index) => {
            const line = lines[index];
            return (
              <tr key={index} style={{ height: LINE_HEIGHT }} data-level={line?.level}>
                <td className="log-time">{line?.time}</td>
                <td className="log-level">{line?.level}</td>
                <td className="log-source">{line?.source}</td>
                <td className="log-message">{line?.message}</td>
              </tr>
            );
          })}
          {below}
        </tbody>
      </table>
    </div>
  );
}
