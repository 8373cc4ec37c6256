import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, ORDERS, projectWith } from "./pipelines.js";
import { ORDERS_CSV } from "./project.js";

test("a run shows rates, queues and its bottleneck on the canvas, and the rates go when it ends", async (t) => {
  // Ten billion rows: the run lasts until it is stopped. Two readers of one step each get a queue.
  const steps = [
    { name: "numbers", type: "csv-input", path: "numbers.csv" },
    { name: "pairs", type: "sql", from: "numbers", sql: "select a.n as a, b.n as b from numbers a, numbers b" },
    { name: "file", type: "parquet-output", from: "pairs", path: "pairs.parquet" },
    { name: "copy", type: "csv-output", from: "pairs", path: "pairs.csv" },
  ];
  const { page, button, runEnds } = await openDesigner(t, {
    ...projectWith(steps),
    "numbers.csv": ["n", ...Array(100_000).keys(), ""].join("\n"),
  });
  await button("Run").click();
  assert.match(await page.locator('.hop-count[data-to="file"] + .hop-rate').textContent(), /^[\d.,]+[KMB]?\/s$/);
  await page.locator(".canvas").getByRole("meter", { name: "Queue fill" }).first().waitFor();
  await page.locator(".step[data-bottleneck]").getByText("Bottleneck").waitFor();
  await button("Stop").click();
  await runEnds("cancelled");
  await settlesOn(() => page.locator(".hop-rate").count(), 0);
});

test("a click on a step's bad rows shows them", async (t) => {
  const steps = [
    { ...ORDERS, fields: { amount: "decimal(10,2)" } },
    { name: "good", type: "csv-output", from: "orders", path: "good.csv" },
  ];
  const { page, button, runEnds, step } = await openDesigner(t, {
    ...projectWith(steps, { "error-limit": { rows: 1 } }),
    "orders.csv": `${ORDERS_CSV}5,Pisa,lots,2024-03-04\n`,
  });
  await button("Run").click();
  await runEnds("done");
  await step("orders").getByRole("button").click();
  await page.getByRole("tab", { name: /Bad rows/, selected: true }).waitFor();
  await page.getByRole("tabpanel").getByText("lots").first().waitFor();
});

test("a pinned input has a pin, and a clicked field lights the steps and hops that it came through", async (t) => {
  const later = { name: "later", type: "sort", from: "large", by: ["id"] };
  const { page, button, previewRows, step } = await openDesigner(t, projectWith([ORDERS, LARGE, later]));
  await step("orders").click();
  await button("Pin").click();
  await step("orders").getByRole("img", { name: "Its sample is pinned" }).waitFor();

  await step("large").click();
  await settlesOn(async () => (await previewRows()).length, 2);
  await page.locator(".data-grid .field-name", { hasText: "city" }).last().click();
  await settlesOn(() => page.locator(".step-traced").allTextContents(), ["city", "city"]);
  assert.equal(await page.getByLabel("Hop from orders to large").locator("[data-traced]").count(), 1);
  assert.equal(await page.locator(".hop[data-traced]").count(), 1);
});
