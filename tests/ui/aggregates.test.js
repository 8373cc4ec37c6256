import assert from "node:assert/strict";
import { test } from "node:test";
import { sqlite } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { eventually } from "./project.js";
import { offeredBy, pick, tasksWith, TOTALS } from "./tasks.js";
import { FLOW } from "./workflows.js";

async function openItems(t, items) {
  const action = { name: "totals", type: "SQL_AGGREGATE_QUERY", connection: "shop", items };
  const designer = await openDesigner(t, tasksWith([action]));
  await designer.step("totals").click();
  const item = (index) => designer.setting(`items/${index}`);
  return {
    ...designer,
    item,
    box: (at) => designer.setting(`items/${at}`).getByRole("combobox"),
    lanes: (index) => () => item(index).locator(".windows li").allTextContents(),
    sql: (index) => item(index).locator(".sql-view"),
  };
}

test("an item is filled in from its tables' columns, shows its window and SQL, and runs", async (t) => {
  const { project, box, button, item, lanes, runEnds, save, setting, sql } = await openItems(t, undefined);
  await button("Add an item").click();
  await box("0/window").selectOption("last-3-days");
  await settlesOn(lanes(0), ["2022-03-26 – 03-28"]);
  await sql(0).getByText("once the item is complete").waitFor();

  await pick(box("0/source-table"), "readings");
  await pick(box("0/target-table"), "daily");
  await settlesOn(() => offeredBy(box("0/time-field")), ["station", "tm", "level"]);
  await pick(box("0/time-field"), "tm");
  await setting("items/0/group-fields").getByRole("button", { name: "Add" }).click();
  await pick(box("0/group-fields"), "station");

  await settlesOn(() => offeredBy(box("0/columns/").first()), ["place", "day", "highest", "highest_at"]);
  await pick(box("0/columns/").first(), "place");
  assert.equal(await box("0/columns/0/field").count(), 0);
  await box("0/columns/0/source").selectOption("group-field");
  await pick(box("0/columns/0/field"), "station");
  assert.equal(await box("0/columns/0/extreme-time").count(), 0);
  await setting("items/0/columns").getByRole("button", { name: "Add" }).click();
  await pick(box("0/columns/").first(), "highest");
  await box("0/columns/1/source").selectOption("max");
  await pick(box("0/columns/1/field"), "level");
  await sql(0)
    .getByText(/max\(.*level.*2022-03-26.*2022-03-29/is)
    .waitFor();
  await pick(box("0/columns/1/extreme-time"), "highest_at");
  await sql(0).getByText("highest_at").waitFor();
  await item(0).getByRole("button", { name: "readings → daily" }).waitFor();
  assert.deepEqual(sqlite(project.root, "shop.db", "select * from daily"), []);

  await save();
  const columns = [TOTALS.columns[0], { ...TOTALS.columns[1], "extreme-time": "highest_at" }];
  assert.deepEqual(project.document(FLOW).actions[0].items, [{ ...TOTALS, columns }]);
  await button("Run").click();
  await runEnds("done");
  assert.deepEqual(sqlite(project.root, "shop.db", "select * from daily"), [["甲", null, 7, "2022-03-28 08:00:00"]]);
});

test("the timeline follows the periods, the cron and a backfill", async (t) => {
  const { page, box, item, lanes, setting, sql } = await openItems(t, [{ ...TOTALS, periods: 2 }]);
  await sql(0).getByText(/cron/).waitFor();
  await pick(setting("cron").getByRole("combobox"), "0 2 * * MON");
  await setting("cron")
    .getByText(/^Next at .* 02:00/)
    .waitFor();
  await settlesOn(lanes(0), ["2022-03-18 – 03-20", "2022-03-25 – 03-27"]);
  // The axis has the twelve days from 18 March to the run's.
  const bars = await item(0)
    .locator(".windows rect")
    .evaluateAll((all) =>
      all.map((bar) => [bar.x, bar.width].map(({ baseVal }) => Math.round(baseVal.valueInSpecifiedUnits * 0.12))),
    );
  assert.deepEqual(bars, [
    [0, 3],
    [7, 3],
  ]);

  await box("0/window").selectOption("last-day");
  await setting("items/0/backfill").getByRole("checkbox").check();
  await pick(box("0/backfill/cron"), "0 2 * * *");
  await box("0/backfill/from").fill("2021-01-02 00:00:00");
  await box("0/backfill/to").fill("2021-02-10 23:00:00");
  await settlesOn(lanes(0), ["2021-01-01", "2021-01-02", "36 more", "2021-02-08", "2021-02-09"]);
  await item(0).getByText("40 periods").waitFor();
  await sql(0).getByText("10 more statements").waitFor();
  await sql(0).getByRole("button", { name: "Copy the SQL" }).click();
  await eventually(async () => assert.match(await page.evaluate(() => navigator.clipboard.readText()), /2021-02-09/));
  await sql(0).getByRole("button", { name: "Open the SQL larger" }).click();
  await page.getByRole("dialog").getByText("2021-01-01").waitFor();
});

test("an unfinished item leaves the others their plans, and a misspelt column is corrected", async (t) => {
  const misspelt = { ...TOTALS, window: "whole-table", columns: [{ column: "highest", source: "max", field: "levl" }] };
  const { project, button, item, lanes, save, setting, sql } = await openItems(t, [TOTALS, misspelt]);
  await item(1).getByText("Every row, in one period").waitFor();
  assert.equal(await setting("items/1/periods").count(), 0);
  await sql(1).getByRole("button", { name: "Use level" }).click();
  await sql(1).locator("pre").getByText(/max\(/i).waitFor();

  await button("Add an item").click();
  await sql(2).getByText("once the item is complete").waitFor();
  await settlesOn(lanes(0), ["2022-03-26 – 03-28"]);
  await item(0).getByRole("button", { name: "readings → daily" }).click();
  await sql(0).getByText("2022-03-26").waitFor();

  await item(2).locator("header").getByRole("button", { name: "Remove" }).click();
  await item(1).locator("header").getByRole("button", { name: "Move up" }).click();
  await settlesOn(lanes(1), ["2022-03-26 – 03-28"]);
  await save();
  const { items } = project.document(FLOW).actions[0];
  assert.deepEqual(items, [{ ...misspelt, columns: [TOTALS.columns[1]] }, TOTALS]);
});
