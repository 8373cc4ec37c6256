// What each item of a windowed aggregate would do, asked for again after each edit.

import { useCallback } from "react";
import { call } from "../backend/call";
import { isRecord } from "../backend/records";
import { useAnswer } from "../backend/useAnswer";
import { changeStep, type Settings } from "../document/edits";
import { useDrawn, workflowSubject } from "../document/subject";

const holds = (value: unknown, ...keys: string[]) => isRecord(value) && keys.every((key) => value[key] !== undefined);

/** One missing setting would fail the whole request. With blanks, a half-filled item has its windows, and the others their SQL. */
function padded(item: unknown): Settings {
  const { backfill, columns, ...rest } = isRecord(item) ? item : {};
  return {
    ...{ "source-table": "", "target-table": "", "time-field": "", window: "whole-table" },
    ...(rest.window === "whole-table" && { "time-field": undefined }),
    ...rest,
    backfill: holds(backfill, "from", "to") ? backfill : undefined,
    columns: [columns].flat().filter((column) => holds(column, "column", "source")),
  };
}

export function usePlans(action: string) {
  const drawn = useDrawn();
  return useAnswer(
    useCallback(() => {
      const drawing = changeStep(drawn.drawing, action, (step) => ({
        ...step,
        settings: { connection: "", ...step.settings, items: [step.settings.items ?? []].flat().map(padded) },
      }));
      return call("aggregate_plan", { subject: workflowSubject({ ...drawn, drawing }), action });
    }, [drawn, action]),
  );
}
