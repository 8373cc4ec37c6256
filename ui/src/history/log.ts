import { useEffect, useRef, useState } from "react";
import { call } from "../backend/call";
import { poll } from "../backend/polling";
import type { Problem } from "../generated/api";
import { SHOW_MS } from "../runs/store";

/** A stream's log has no end, so only its latest lines are held. */
export const MOST_LINES = 50_000;
/** From the least to the most severe. */
export const LEVELS = ["DEBUG", "INFO", "WARN", "ERROR"] as const;

export interface LogLine {
  time: string;
  level: string;
  /** A step, an action, or else the document. */
  source: string;
  message: string;
}

export interface LogFilter {
  /** The least severe to show. */
  level: string;
  /** Empty for all. */
  source: string;
  text: string;
}

/** The history's logs always have the default pattern, whatever the pipeline's own log has. */
function parse(line: string): LogLine {
  const [, time = "", level = "", source = "", message = line] = /^(\S+ \S+) ([A-Z]+) +(.*?) - (.*)$/s.exec(line) ?? [];
  return { time, level, source, message };
}

export function filtered(lines: LogLine[], { level, source, text }: LogFilter): LogLine[] {
  const hidden: string[] = LEVELS.slice(
    0,
    LEVELS.findIndex((each) => each === level),
  );
  const wanted = text.trim().toLowerCase();
  return lines.filter(
    (line) =>
      !hidden.includes(line.level) &&
      (source === "" || line.source === source) &&
      (wanted === "" || `${line.source} ${line.message}`.toLowerCase().includes(wanted)),
  );
}

/** The log's lines so far. */
export function useLog(run: string, live: boolean) {
  const place = useRef({ offset: 0, unfinished: "" });
  const [log, setLog] = useState<{ lines?: LogLine[]; failure?: Problem[] }>({});
  useEffect(
    () =>
      poll({
        ask: () => call("run_log", { run, from: place.current.offset }),
        show: ({ text, next }) => {
          const whole = (place.current.unfinished + text).split("\n");
          place.current = { offset: next, unfinished: whole.pop() ?? "" };
          setLog((last) =>
            last.lines && whole.length === 0
              ? last
              : { lines: (last.lines ?? []).concat(whole.map(parse)).slice(-MOST_LINES) },
          );
          if (live) return SHOW_MS;
          return text === "" ? undefined : 0;
        },
        fail: (failure) => setLog((last) => ({ ...last, failure })),
      }),
    [run, live],
  );
  return log;
}
