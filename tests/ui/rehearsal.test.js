import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { ORDERS, projectWith } from "./pipelines.js";

const LAKE = { name: "lake", type: "hive-output", from: "orders", table: "ods.orders", create: {}, load: "overwrite" };

test("a rehearsal shows the DDL, then the files that would go, and writes nothing", async (t) => {
  const { page, project, button, runEnds, setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, { ...LAKE, partition: "placed" }]),
  );
  const texts = (selector) => page.locator(`.rehearsal ${selector}`).allTextContents();
  const partitions = [1, 2, 3].map((day) => `ods.orders placed=2024-03-0${day}`);
  await button("Rehearse").click();
  await settlesOn(() => texts('[data-act="add"] code'), partitions);
  assert.match((await texts("pre"))[0], /create .*table.*orders.*partitioned by/is);
  assert.deepEqual(await texts(".heading > *"), ["lake", "4 rows"]);
  assert.ok(!project.has("warehouse/ods.db/orders"));

  await button("Run").click();
  await page.getByRole("tabpanel", { name: "Run" }).waitFor();
  await runEnds("done");
  await button("Rehearse").click();
  await settlesOn(() => texts('[data-act="replace"] code'), partitions);
  const files = await texts(".file");
  assert.equal(files.length, 3);
  assert.ok(files.every((file) => project.has(file)));

  await step("lake").click();
  await setting("table").getByRole("combobox").fill("");
  await page.getByText("have changed since this rehearsal").waitFor();
  await button("Rehearse").click();
  await runEnds("invalid");
  await page.locator(".rehearsal .problem").waitFor();
});

test("among 3,000 partitions any can be reached by scrolling or by the filter", async (t) => {
  const rows = Array.from({ length: 3000 }, (_, index) => `${index},s${String(index).padStart(4, "0")}`);
  const { page, button } = await openDesigner(t, {
    ...projectWith([ORDERS, { ...LAKE, partition: "shop" }]),
    "orders.csv": ["id,shop", ...rows].join("\n"),
  });
  const targets = page.locator('[data-act="add"] code');
  await button("Rehearse").click();
  await button("3,000 partitions: 3,000 written to, 0 replaced").click();
  await targets.first().waitFor();
  assert.ok((await targets.count()) < 100, "only the lines in view are drawn");
  await page.locator(".rehearsal").evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
  await page.getByText("shop=s2999").waitFor();
  await page.getByLabel("Filter partitions").fill("s1234");
  await settlesOn(() => targets.allTextContents(), ["ods.orders shop=s1234"]);
});

test("a rehearsal can be stopped", async (t) => {
  const hours = { name: "hours", type: "time-spans", start: "2000-01-01", end: "2000-03-01", step: "1 hour" };
  const sql =
    "select max(greatest(a.start, b.start, c.start, d.start)) as last from hours a, hours b, hours c, hours d";
  const endless = { name: "orders", type: "sql", from: "hours", sql };
  const { page, button, runEnds } = await openDesigner(t, projectWith([hours, endless, LAKE]));
  await button("Rehearse").click();
  await page.getByText("Reading every row").waitFor();
  await button("Stop rehearsal").click();
  await runEnds("cancelled");
  await button("Rehearse").waitFor();
});
