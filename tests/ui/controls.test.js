import assert from "node:assert/strict";
import { test } from "node:test";
import { sqlite } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith, READ_ORDERS, shopWith } from "./pipelines.js";

const LOAD = { name: "load", type: "table-output", from: "orders", connection: "sqlite:target.db", table: "copies" };

test("run controls are edited in the form, and a problem leads to its control", async (t) => {
  const { page, project, button, runEnds, save, setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, { name: "file", type: "csv-output", from: "orders", path: "out.csv" }]),
  );
  const percent = setting("error-limit/percent");
  await setting("error-limit").getByRole("checkbox").check();
  await percent.getByRole("textbox").fill("250");
  await button("Run").click();
  await runEnds("invalid");
  await step("orders").click();
  await page.getByRole("tabpanel").getByRole("button", { name: /100/ }).click();
  await percent.locator(".problem-note").waitFor();
  assert.equal(await page.locator(".inspector .problem-note").count(), 1);

  await percent.getByRole("textbox").clear();
  await percent.getByRole("textbox").pressSequentially("2.5");
  await settlesOn(() => page.locator(".inspector .problem-note").count(), 0);
  await setting("speed").getByRole("checkbox").first().check();
  await setting("speed/channels").getByRole("textbox").fill("2");
  await setting("log").getByRole("checkbox").check();
  await button("Run").click();
  await runEnds("done");
  assert.ok(project.has("logs"));
  await setting("log").getByRole("checkbox").uncheck();
  await save();
  const { speed, log, "error-limit": limit } = project.document(MAIN);
  assert.deepEqual([speed, limit, log], [{ channels: 2 }, { percent: 2.5 }, undefined]);
});

test("a run shows each step's balance", async (t) => {
  const { page, button, runEnds } = await openDesigner(
    t,
    projectWith([ORDERS, LARGE, { name: "file", type: "csv-output", from: "large", path: "out.csv" }]),
  );
  await button("Run").click();
  await runEnds("done");
  const cells = await page.locator('tr[data-step="large"] td').allTextContents();
  assert.deepEqual(cells.slice(0, 5), ["4", "0", "2", "2", "0"]);
});

test("a watermark moves with a run, and can be set and reset", async (t) => {
  const { page, project, button, previewRows, runEnds, step } = await openDesigner(
    t,
    shopWith([
      { ...READ_ORDERS, incremental: { column: "id" } },
      { name: "file", type: "csv-output", from: "orders", path: "new.csv" },
    ]),
  );
  const watermark = page.getByLabel("Watermark of orders");
  const run = async (location) => {
    await button("Run").click();
    await settlesOn(() => page.locator("[data-location] :is(code, em)").allTextContents(), location);
    await runEnds("done");
    return project.text("new.csv").match(/^\d+/gm);
  };
  assert.equal(await watermark.inputValue(), "");
  assert.deepEqual(await run(["the beginning", "3"]), ["1", "2", "3"]);
  await settlesOn(() => watermark.inputValue(), "3");

  await watermark.fill("soon");
  await button("Set").click();
  await page.locator(".watermark .problem-note").waitFor();
  await watermark.fill("1");
  await button("Set").click();
  await step("orders").click();
  await page.getByRole("tab", { name: "Preview" }).click();
  await settlesOn(async () => (await previewRows()).map(([id]) => id), ["2", "3"]);
  assert.deepEqual(await run(["1", "3"]), ["2", "3"]);
  assert.ok(await button("Save").isDisabled(), "a watermark is not an edit");

  await button("Reset").click();
  await page.getByRole("dialog").getByRole("button", { name: "Reset" }).click();
  await settlesOn(() => watermark.inputValue(), "");
  assert.deepEqual(await run(["the beginning", "3"]), ["1", "2", "3"]);
});

test("a renamed step does not load everything again until its watermark is reset", async (t) => {
  const { page, project, button, runEnds, step } = await openDesigner(
    t,
    shopWith([
      { ...READ_ORDERS, incremental: { column: "id" } },
      { ...LOAD, create: {} },
    ]),
  );
  const count = () => sqlite(project.root, "target.db", "select count(*) from copies")[0][0];
  await button("Run").click();
  await runEnds("done");
  await step("orders").click();
  await page.locator(".step-identity input").first().fill("sales");
  await button("Run").click();
  await page.getByRole("tabpanel").getByText("would load it all again").waitFor();
  assert.equal(count(), 3);

  await page.locator('[data-watermark="sales"]').getByRole("button", { name: "Reset" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Reset" }).click();
  await page.locator('[data-watermark="sales"]').getByText("Moved").waitFor();
  await button("Run").click();
  await runEnds("done");
  assert.equal(count(), 6);
});

/** A copy in epochs of one row, which has failed at its third row. The cause is gone. */
async function interruptedCopy(t) {
  const designer = await openDesigner(t, shopWith([READ_ORDERS, LOAD], { restore: { column: "id", rows: 1 } }));
  const { page, project, button, runEnds } = designer;
  const target = (...statements) => sqlite(project.root, "target.db", ...statements);
  target("create table copies (id integer, city text, amount integer check (amount < 200))");
  await button("Run").click();
  await runEnds("failed");
  await page.getByText("The targets have changed").waitFor();
  await page.locator(".interrupted").getByText("committed up to 2").waitFor();
  sqlite(project.root, "shop.db", "update orders set amount = 31 where id = 3");
  return { ...designer, copied: () => target("select id from copies order by id").flat() };
}

test("an interrupted copy resumes with each row once", async (t) => {
  const { page, button, copied, runEnds } = await interruptedCopy(t);
  assert.deepEqual(copied(), [1, 2]);
  await button("Resume").click();
  await runEnds("done");
  assert.deepEqual(copied(), [1, 2, 3]);
  assert.equal(await page.locator(".interrupted").count(), 0);
});

test("Run asks where an interrupted copy should start, and can start over", async (t) => {
  const { page, button, copied, runEnds } = await interruptedCopy(t);
  await button("Run").click();
  await page.getByRole("dialog").getByRole("button", { name: "Start over" }).click();
  await runEnds("done");
  assert.deepEqual(copied(), [1, 1, 2, 2, 3]);
});

test("a stream copies new rows until it is stopped", async (t) => {
  const { page, project, button } = await openDesigner(
    t,
    shopWith([READ_ORDERS, { ...LOAD, create: {} }], { restore: { stream: true, "poll-seconds": 0.05 } }),
  );
  const end = () => page.locator("[data-location] > :last-child").allTextContents();
  sqlite(project.root, "target.db", "create table other (n)");
  await button("Run").click();
  await settlesOn(end, ["3"]);
  sqlite(project.root, "shop.db", "insert into orders values (4, 'Lima', 99)");
  await settlesOn(end, ["4"]);
  await button("Stop").click();
  await page.locator('.run-status:not([data-status="running"])').waitFor();
  assert.deepEqual(sqlite(project.root, "target.db", "select count(*) from copies"), [[4]]);
});
