import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith } from "./pipelines.js";
import { ORDERS_CSV, stopProcess } from "./project.js";

const TYPED = { ...ORDERS, fields: { amount: "decimal(15,2)" } };
const GOOD = { name: "good", type: "csv-output", from: "orders", path: "good.csv" };
const DIRTY = { "orders.csv": `${ORDERS_CSV}5,Pisa,lots,2024-03-04\n` };

test("a run takes parameter values, shows its counts, and its table joins the tree", async (t) => {
  const steps = [
    ORDERS,
    { ...LARGE, condition: "amount > ${floor}" },
    { name: "lake", type: "hive-output", from: "large", table: "ods.large", create: {}, partition: "dt=${bizdate}" },
  ];
  const { page, project, button, previewRows, runEnds, step } = await openDesigner(
    t,
    projectWith(steps, { parameters: { floor: { default: "100" } } }),
  );
  await button("Parameters").click();
  await page.keyboard.type("50");
  await page.getByLabel("bizdate").fill("20240305");
  await button("Run").click();
  await runEnds("done");

  assert.equal(await step("large").locator(".step-counts").textContent(), "3 rows");
  assert.equal(await page.locator('.hop-count[data-to="large"]').textContent(), "4");
  assert.equal(await page.locator('.hop-count[data-to="lake"]').textContent(), "3");
  assert.equal(await page.locator('tr[data-step="lake"] [data-metric="rows_in"]').textContent(), "3");
  assert.ok(project.has("warehouse/ods.db/large/dt=20240305"));
  assert.ok(await button("Save").isDisabled(), "values for a run are not edits");

  await button("ods.large").click();
  await settlesOn(async () => (await previewRows()).map((row) => row[1]).sort(), ["Lima", "上海", "北京"]);
});

test("a bad row fails the run with its place, until the error limit allows it", async (t) => {
  const { page, project, button, runEnds, save, setting, step } = await openDesigner(t, {
    ...projectWith([TYPED, GOOD]),
    ...DIRTY,
  });
  await button("Run").click();
  await runEnds("failed");
  assert.match(await page.getByRole("tabpanel").textContent(), /orders\.csv · line 6.*field amount · value "lots"/);
  await step("orders").locator(".step-problems.error").waitFor();
  assert.ok(!project.has("good.csv"));

  await setting("error-limit").getByRole("checkbox").check();
  await setting("error-limit/rows").getByRole("textbox").fill("1");
  await button("Run").click();
  await runEnds("done");
  assert.equal(await step("orders").locator(".bad").textContent(), "1 bad");
  await save();
  assert.deepEqual(project.document(MAIN)["error-limit"], { rows: 1 });
});

test("bad rows leave by the errors port", async (t) => {
  const rejects = { name: "rejects", type: "csv-output", path: "rejects.csv" };
  const { page, project, button, connect, hops, previewRows, runEnds, step } = await openDesigner(t, {
    ...projectWith([TYPED, GOOD, rejects]),
    ...DIRTY,
  });
  await connect("orders", "errors", "rejects");
  await settlesOn(hops, ["orders > good", "orders.errors > rejects"]);
  await step("orders").click();
  await button("errors").click();
  await settlesOn(async () => (await previewRows()).map((row) => row.includes("lots")), [true]);

  await button("Run").click();
  await runEnds("done");
  assert.equal(await page.locator('.hop-count[data-to="rejects"]').textContent(), "1");
  assert.match(project.text("rejects.csv"), /Pisa/);
  assert.doesNotMatch(project.text("good.csv"), /Pisa/);
});

test("counts rise during a run, and Stop ends it with nothing written", async (t) => {
  // Ten billion rows: the run cannot end before it is stopped.
  const sql = "select a.n as a, b.n as b from numbers a, numbers b";
  const { page, project, button, runEnds } = await openDesigner(t, {
    ...projectWith([
      { name: "numbers", type: "csv-input", path: "numbers.csv" },
      { name: "endless", type: "sql", from: "numbers", sql },
      { name: "file", type: "parquet-output", from: "endless", path: "endless.parquet" },
    ]),
    "numbers.csv": ["n", ...Array(100_000).keys(), ""].join("\n"),
  });
  await button("Run").click();
  const cell = page.locator('tr[data-step="endless"] [data-metric="rows_out"]:not(.zero)');
  const first = await cell.textContent();
  await settlesOn(async () => (await cell.textContent()) !== first, true);

  await button("Stop").click();
  await runEnds("cancelled");
  assert.ok(await button("Run").isEnabled());
  assert.ok(!project.has("endless.parquet"));
});

test("a pipeline with problems does not start", async (t) => {
  const { page, button, runEnds } = await openDesigner(t, projectWith([{ ...ORDERS, path: "absent.csv" }, GOOD]));
  await button("Run").click();
  await runEnds("invalid");
  assert.match(await page.getByRole("tabpanel").textContent(), /absent\.csv/);
});

test("the designer says so when the server has gone", async (t) => {
  const { page, server, button } = await openDesigner(t, projectWith([ORDERS, GOOD]));
  await stopProcess(server);
  await button("Run").click();
  await page.getByRole("tabpanel").getByText("Samovar did not answer").waitFor();
  assert.ok(await button("Run").isEnabled());
});
