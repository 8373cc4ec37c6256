import assert from "node:assert/strict";
import { test } from "node:test";
import { sqlite } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { READ_ORDERS, shopWith } from "./pipelines.js";

const LOAD = { name: "load", type: "table-output", from: "orders", connection: "shop", table: "copies" };
const COPIES = [
  "create table copies (id integer primary key, city text, amount integer)",
  "insert into copies (id) values (2)",
];

test("saved bad rows show their reasons, and are replayed once after a fix", async (t) => {
  const { page, project, button, previewFields, previewRows, runEnds } = await openDesigner(
    t,
    shopWith([READ_ORDERS, LOAD], { "error-limit": { rows: 1 }, dirty: {} }, ...COPIES),
  );
  const cities = () => sqlite(project.root, "shop.db", "select city from copies order by id").flat();
  const states = () => page.locator(".bad-row-files [data-state]").allTextContents();
  await page.getByRole("tab", { name: "Bad rows" }).click();
  await page.getByText("No bad rows").waitFor();
  await button("Run").click();
  await runEnds("done");
  assert.deepEqual(cities(), ["上海", null, "北京"]);

  await button("Show the saved bad rows").click();
  await settlesOn(async () => (await previewRows()).map((row) => row.includes("Oslo")), [true]);
  assert.match((await previewRows())[0][(await previewFields()).indexOf("error_reason")], /unique/i);
  assert.deepEqual(await states(), ["Pending"]);

  sqlite(project.root, "shop.db", "delete from copies where id = 2");
  await button("Replay").click();
  await runEnds("done");
  assert.deepEqual(cities(), ["上海", "Oslo", "北京"]);
  await page.getByRole("tab", { name: "Bad rows" }).click();
  await settlesOn(states, ["Replayed"]);
  assert.ok(await button("Replay").isDisabled());
});

test("a saved bad row is corrected in a dialog, and replayed", async (t) => {
  const { page, project, button, previewRows, runEnds } = await openDesigner(
    t,
    shopWith([READ_ORDERS, LOAD], { "error-limit": { rows: 1 }, dirty: {} }, ...COPIES),
  );
  await button("Run").click();
  await runEnds("done");
  await button("Show the saved bad rows").click();
  await page.getByRole("cell", { name: "Oslo" }).dblclick();
  const dialog = page.getByRole("dialog", { name: "Correct row 1" });
  await dialog.getByLabel("id", { exact: true }).fill("9");
  await dialog.getByRole("checkbox").last().check();
  await dialog.getByRole("button", { name: "Save the row" }).click();
  await settlesOn(async () => (await previewRows())[0].includes("9"), true);

  await button("Replay").click();
  const corrected = () => sqlite(project.root, "shop.db", "select city, amount from copies where id = 9");
  await settlesOn(corrected, [["Oslo", null]]);
});

test("the bad rows of a failed run can be seen but not replayed", async (t) => {
  const { page, button, previewRows, runEnds } = await openDesigner(
    t,
    shopWith([READ_ORDERS, LOAD], { dirty: {} }, ...COPIES),
  );
  await button("Run").click();
  await runEnds("failed");
  assert.equal(await page.getByText("The targets have changed").count(), 0);
  await page.getByRole("tab", { name: "Bad rows" }).click();
  await settlesOn(async () => (await previewRows()).map((row) => row.includes("Oslo")), [true]);
  await page.locator('.bad-row-files [data-state="failed"]').waitFor();
  assert.ok(await button("Replay").isDisabled());
});
