import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../ui/project.js";
import { tasksWith, TOTALS } from "../ui/tasks.js";
import { openWindow } from "./window.js";

test("the real window draws an aggregate's windows, and an imported table's map", async (t) => {
  const files = { converter: "cities.conf", files: "cities.csv" };
  const actions = [
    { name: "totals", type: "SQL_AGGREGATE_QUERY", connection: "shop", items: [TOTALS] },
    { name: "load", type: "STDB_EXPORT_DATALOAD", loadtype: "import", table: "warehouse.cities", ...files },
  ];
  const { click, evaluate, find, texts } = await openWindow(t, tasksWith(actions));
  const isDrawn = (selector) =>
    evaluate(
      "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return box.width * box.height > 0",
      selector,
    );

  await click('[data-step="totals"]');
  await eventually(async () => assert.deepEqual(await texts(".windows li"), ["2022-03-26 – 03-28"]));
  assert.ok(await isDrawn(".windows rect"));
  await eventually(async () => assert.match((await texts(".sql-view pre")).join(), /insert into `daily`/));

  await click(".run-button");
  await find('.run-status[data-status="done"]');
  await click('.side-item[title^="cities"]:not([data-file])');
  await find(".geometry-map");
  assert.ok((await texts(".geometry-map title")).includes("Row 1: POINT (116.41 39.9)"));
  assert.ok(await isDrawn(".geometry-map .land"));
  assert.ok(await isDrawn('.geometry-map [data-row="1"]'));
});
