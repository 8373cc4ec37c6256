// Projects for the built-in tasks.

import { readFileSync } from "node:fs";
import { sqliteFile } from "./databases.js";
import { FLOW } from "./workflows.js";

const sample = (name) => readFileSync(new URL(`../../samples/${name}`, import.meta.url), "utf8");

export const CITY_FILES = { "cities.csv": sample("data/cities.csv"), "cities.conf": sample("data/cities.conf") };

export const TOTALS = {
  "source-table": "readings",
  "target-table": "daily",
  window: "last-3-days",
  "time-field": "tm",
  "group-fields": ["station"],
  columns: [
    { column: "place", source: "group-field", field: "station" },
    { column: "highest", source: "max", field: "level" },
  ],
};

/** A workflow of these actions that runs as of 29 March 2022, and a connection `shop` with readings to aggregate. */
export function tasksWith(actions, connections = {}) {
  return {
    "samovar.yaml": { name: "shop", connections: { shop: { url: "sqlite:shop.db" }, ...connections } },
    "shop.db": sqliteFile(
      "create table readings (station text, tm text, level integer)",
      "insert into readings values ('甲', '2022-03-27 08:00:00', 5), ('甲', '2022-03-28 08:00:00', 7), ('甲', '2022-03-01 08:00:00', 9)",
      "create table daily (place text, day text, highest integer, highest_at text)",
    ),
    ...CITY_FILES,
    [FLOW]: { version: 1, parameters: { schedule_time: { default: "2022-03-29 02:00:00" } }, actions },
  };
}

/** Opens a box's list, and gives what it offers without the hints. */
export async function offeredBy(box) {
  await box.blur();
  await box.click();
  return box.page().locator(".suggestions [role=option] > span").allTextContents();
}

export async function pick(box, value) {
  if ((await box.getAttribute("aria-expanded")) !== "true") await box.click();
  await box.page().locator(".suggestions").getByText(value, { exact: true }).click();
}
