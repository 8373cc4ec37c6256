import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { eventually, ORDERS_CSV } from "../ui/project.js";
import { openWindow } from "./window.js";

const READ_TABLE = `
import duckdb, json, sys
query = "select id, city, amount, placed from read_parquet(?) order by id"
print(json.dumps(duckdb.execute(query, [sys.argv[1]]).fetchall(), default=str))
`;

function readWithDuckDb(files) {
  const python = process.env.SAMOVAR_PYTHON;
  assert.ok(python, "SAMOVAR_PYTHON must name a Python that has duckdb. `npm test` sets it.");
  return JSON.parse(execFileSync(python, ["-c", READ_TABLE, files], { encoding: "utf8" }));
}

test("three steps drawn in the real window land their rows in a Hive table", async (t) => {
  const { project, click, drag, evaluate, find, shortcut, texts, type } = await openWindow(t, {
    "orders.csv": ORDERS_CSV,
    "load.pipeline.yaml": { version: 1, steps: [] },
  });
  const shows = (selector, expected) => eventually(async () => assert.deepEqual(await texts(selector), expected));
  const step = (name) => `.step[data-step="${name}"]`;
  const cities = ".data-grid tbody td:nth-of-type(2)";

  await drag('[data-type="csv-input"]', ".canvas", -240, 0);
  await drag('[data-type="filter"]', ".canvas", 0, 0);
  await drag('[data-type="hive-output"]', ".canvas", 240, 0);
  await drag(`${step("csv_input")} [data-port="main"]`, step("filter"));
  await drag(`${step("filter")} [data-port="main"]`, `${step("hive_output")} .input-port`);

  await click(step("csv_input"));
  await type('[data-setting="path"] input', "orders.csv");
  await shows(cities, ["上海", "Oslo", "北京", "Lima"]);

  await click(step("filter"));
  await type('[data-setting="condition"] .cm-content', "amount > 100");
  await shows(cities, ["上海", "北京"]);
  const editorLayout = await evaluate("return getComputedStyle(document.querySelector('.cm-editor')).display");
  assert.equal(editorLayout, "flex", "the content policy must let the editor's styles through");

  await click(step("hive_output"));
  await type('[data-setting="table"] input', "ods.large_orders");
  await shows(".step-problems", []);
  await shows(cities, ["上海", "北京"]);
  assert.ok(!project.has("warehouse/ods.db/large_orders"), "a preview must not write");

  await click(".rehearse-button");
  await shows('.rehearsal [data-act="add"] code', ["ods.large_orders"]);
  assert.match((await texts(".rehearsal pre"))[0], /create .*table.*large_orders/i);
  assert.ok(!project.has("warehouse/ods.db/large_orders"), "a rehearsal must not write");

  await click(".create-table button");
  await find('[data-setting="table"] [data-state="exists"]');

  await click(".run-button");
  await find(".dock-content[aria-label='Run']");
  await find('.run-status[data-status="done"]');
  await shows(".hop-count", ["4", "2"]);
  const rows = readWithDuckDb(path.join(project.root, "warehouse/ods.db/large_orders/**/*.parquet"));
  assert.deepEqual(rows, [
    [1, "上海", "120.50", "2024-03-01"],
    [3, "北京", "310.25", "2024-03-02"],
  ]);

  await shortcut("s");
  await shows(".dirty-mark", []);
  assert.deepEqual(project.document("load.pipeline.yaml").steps, [
    { name: "csv_input", type: "csv-input", path: "orders.csv" },
    { name: "filter", type: "filter", from: "csv_input", condition: "amount > 100" },
    {
      name: "hive_output",
      type: "hive-output",
      from: "filter",
      table: "ods.large_orders",
      create: { format: "parquet" },
    },
  ]);
});
