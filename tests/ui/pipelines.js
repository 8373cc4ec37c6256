import { ORDERS_CSV } from "./project.js";

export const MAIN = "main.pipeline.yaml";

export const ORDERS = { name: "orders", type: "csv-input", path: "orders.csv" };
export const LARGE = { name: "large", type: "filter", from: "orders", condition: "amount > 100" };

/** The files of a project whose one pipeline has these steps. */
export function projectWith(steps, rest = {}) {
  return { "orders.csv": ORDERS_CSV, [MAIN]: { version: 1, ...rest, steps } };
}
