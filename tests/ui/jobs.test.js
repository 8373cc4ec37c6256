// Whole jobs, each built in a project with no document, by mouse and keyboard alone.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { sqliteFile } from "./databases.js";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { ORDERS_CSV } from "./project.js";

async function begin(t, files) {
  const designer = await openDesigner(t, files, { viewport: { width: 1280, height: 720 } });
  const { page, button, setting, step } = designer;
  const enter = (text) => page.keyboard.type(text).then(() => page.keyboard.press("Enter"));
  return {
    ...designer,
    async create(kind, name) {
      await button(`New ${kind}`).first().click();
      await enter(name);
      await page.locator(`.document-tab[data-front="true"][data-path="${name}.${kind}.yaml"]`).waitFor();
    },
    /** Types on the canvas, after the step `after` or on an empty spot. */
    async add(typed, after) {
      await (after ? step(after).click() : page.locator(".canvas").click({ position: { x: 60, y: 60 } }));
      await enter(typed);
    },
    fill: (at, text) => setting(at).locator('input:not([type="checkbox"]), [role="textbox"]').first().fill(text),
    async run() {
      await page.keyboard.press("ControlOrMeta+Enter");
      await designer.runEnds("done");
    },
  };
}

test("a database goes to Hive month by month", async (t) => {
  const designer = await begin(t, {
    "shop.db": sqliteFile(
      "create table orders (id integer primary key, placed text)",
      "insert into orders values (1, '2024-01-31'), (2, '2024-02-01'), (3, '2024-02-29'), (4, '2024-04-01')",
    ),
  });
  const { page, add, button, create, drag, fill, previewRows, run, save, setting } = designer;
  const { field, press, closes } = dialogOf(page);
  await button("New connection").click();
  await field("Name").fill("shop");
  await field("Kind").selectOption("sqlite");
  await field("File").fill("shop.db");
  await press("Save");
  await closes();

  await create("pipeline", "month");
  await setting("parameters").getByRole("button", { name: "Add" }).click();
  await setting("parameters").getByLabel("Name").fill("start");
  await setting("parameters").getByLabel("Default").fill("2024-02-01");
  await button("shop").click();
  await drag(button("orders"), page.locator(".canvas"), { x: 150, y: 150 });
  await fill("where", "substr(placed, 1, 7) = '${start:yyyy-MM}'");
  await settlesOn(async () => (await previewRows()).map(([id]) => id), ["2", "3"]);
  await add("hive out", "orders");
  await fill("table", "ods.orders");
  await fill("partition", "month=${start:yyyyMM}");
  await save();

  await create("workflow", "months");
  await add("loop");
  await setting("each").locator("select").first().selectOption("time-span");
  await fill("each/time-span/start", "2024-01-01");
  await fill("each/time-span/end", "2024-04-01");
  await fill("each/time-span/step", "1 month");
  await fill("run", "month.pipeline.yaml");
  await run();
  await button("ods.orders").click();
  await settlesOn(previewRows, [
    ["1", "2024-01-31", "202401"],
    ["2", "2024-02-01", "202402"],
    ["3", "2024-02-29", "202402"],
  ]);
});

test("a dirty GBK file goes to a table, and its rejects to a file", async (t) => {
  const gbk = Buffer.from(
    "id,city,amount\n1,\xb1\xb1\xbe\xa9,5\n2,\xc9\xcf\xba\xa3,\xce\xde\n3,x\n4,Oslo,7\n",
    "latin1",
  );
  const designer = await begin(t, { "dirty.csv": (file) => writeFileSync(file, gbk) });
  const { page, project, add, button, create, drag, fill, previewRows, run, setting, step } = designer;
  await create("pipeline", "clean");
  await drag(page.locator('[data-file="dirty.csv"]'), page.locator(".canvas"), { x: 150, y: 120 });
  await page.locator(".problem-note.error, .sample-problems").first().waitFor();
  await fill("encoding", "gbk");
  await setting("fields").getByRole("button", { name: "Add" }).click();
  await setting("fields").locator("input").first().fill("amount");
  await setting("fields").locator("input").nth(1).fill("int");

  await add("hive out", "dirty");
  await fill("table", "ods.clean");
  await step("dirty").hover();
  await drag(step("dirty").locator('[data-port="errors"]'), page.locator(".canvas"), { x: 330, y: 300 });
  await page.keyboard.type("csv out");
  await page.keyboard.press("Enter");
  await fill("path", "rejects.csv");
  await run();

  const rejects = project.text("rejects.csv").trim().split("\n").slice(1);
  assert.deepEqual(
    rejects.map((line) => [line.split(",")[0], line.split(",").at(-1)]),
    [
      ["2", "3"],
      ["3", "4"],
    ],
  );
  await button("ods.clean").click();
  await settlesOn(previewRows, [
    ["1", "北京", "5"],
    ["4", "Oslo", "7"],
  ]);
});

test("a split rejoins", async (t) => {
  const designer = await begin(t, { "orders.csv": ORDERS_CSV });
  const { page, project, add, connect, create, drag, fill, run, setting, step } = designer;
  await create("pipeline", "split");
  await drag(page.locator('[data-file="orders.csv"]'), page.locator(".canvas"), { x: 90, y: 120 });
  await add("filter", "orders");
  await fill("condition", "amount > 100");
  await add("formula", "filter");
  await fill("fields", "city");
  await setting("fields").getByRole("textbox", { name: "Formula" }).fill("concat(city, '!')");
  await add("union", "formula");
  await step("filter").hover();
  await connect("filter", "rest", "union");
  await add("csv out", "union");
  await fill("path", "all.csv");
  await run();
  const cities = project.text("all.csv").trim().split("\n").slice(1);
  assert.deepEqual(
    cities.map((line) => line.split(",")[1]),
    ["上海!", "北京!", "Oslo", "Lima"],
  );
});
