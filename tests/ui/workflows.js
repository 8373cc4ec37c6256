import { ORDERS_CSV } from "./project.js";

export const FLOW = "flow.workflow.yaml";
export const DAY = "parts/day.pipeline.yaml";

export const log = (name, after) => ({ name, type: "log", ...(after && { after }), message: `${name} says hello` });

/** A loop over the first days of March 2024. */
export function days(count, rest = {}) {
  return {
    name: "days",
    type: "loop",
    each: { "time-span": { start: "2024-03-01", end: `2024-03-0${count + 1}`, step: "1 day" } },
    run: DAY,
    parameters: { day: "${start:yyyyMMdd}" },
    ...rest,
  };
}

/** The files of a project with this workflow, and a pipeline that copies a day's file. A day with no file fails. */
export function flowWith(actions, daysWithFile = [], rest = {}) {
  return {
    [FLOW]: { version: 1, ...rest, actions },
    [DAY]: {
      version: 1,
      parameters: { day: { default: "20240301" } },
      steps: [
        { name: "orders", type: "csv-input", path: "in/${day}.csv" },
        { name: "copy", type: "csv-output", from: "orders", path: "out/${day}.csv" },
      ],
    },
    ...Object.fromEntries(daysWithFile.map((day) => [`in/2024030${day}.csv`, ORDERS_CSV])),
  };
}

/** The states of the iterations that the ledger has in the page. */
export function iterationStates(page) {
  return page.locator(".ledger tr[data-iteration]").evaluateAll((rows) => rows.map((row) => row.dataset.state));
}
