import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";

const LAKE = { name: "lake", type: "hive-output", from: "orders", table: "ods.orders", create: {} };
const DEFINITION = ["create/kind", "create/keys", "create/ordering", "create/properties"];

test("Hudi's settings are shown only for a Hudi table", async (t) => {
  const { project, save, setting, step } = await openDesigner(t, projectWith([ORDERS, LAKE]));
  const shown = async () => {
    const all = [...DEFINITION, "index", "bulk-insert"];
    const counts = await Promise.all(all.map((at) => setting(at).count()));
    return all.filter((_, index) => counts[index] > 0);
  };
  const choose = (at, value) => setting(at).locator("select").selectOption(value);
  const loads = () =>
    setting("load")
      .locator("select > option")
      .evaluateAll((all) => all.map(({ value }) => value));
  await step("lake").click();
  await settlesOn(loads, ["append", "overwrite", "overwrite-own"]);
  assert.deepEqual(await shown(), []);

  await choose("create/format", "hudi");
  await settlesOn(loads, ["append", "overwrite", "update"]);
  assert.deepEqual(await shown(), [...DEFINITION, "bulk-insert"]);
  await choose("bulk-insert", "false");
  await save();
  assert.equal(project.document(MAIN).steps[1]["bulk-insert"], false);
  await choose("bulk-insert", "");
  await choose("load", "update");
  await settlesOn(shown, [...DEFINITION, "index"]);
});

test("a Hudi table is created in one click, and updated with a column that nothing fills", async (t) => {
  const lake = { ...LAKE, create: { format: "hudi", keys: ["id"] }, load: "update" };
  const { page, button, runEnds, setting, step } = await openDesigner(t, projectWith([ORDERS, lake]));
  await step("lake").click();
  const ddl = await setting("create/ddl")
    .locator(".proposal", { hasText: /using hudi/i })
    .textContent();
  await button("Edit a copy").click();
  await setting("create/ddl").getByRole("textbox").fill(ddl.replace("city", "town"));
  await button("Create table").click();
  await setting("table").getByText("Exists · Hudi · 4 columns").waitFor();
  await setting("mapping").locator('[data-column="town"][data-state="empty"]').waitFor();
  await page.locator(".run-button").click();
  await runEnds("done");
  await step("lake").getByText("4 rows").waitFor();
});

test("the built-in tasks have their own group, and are found by their original names", async (t) => {
  const { page, step } = await openDesigner(
    t,
    { "main.workflow.yaml": { version: 1, actions: [] } },
    { locale: "zh-CN" },
  );
  const palette = page.locator(".palette");
  await palette.getByRole("textbox").fill("HudiIngest");
  await settlesOn(() => palette.locator("h3").allTextContents(), ["内置任务"]);
  assert.equal(await palette.locator(".palette-item").count(), 2);
  await palette.getByRole("textbox").fill("HudiIngestOnlineJob");
  await page.keyboard.press("Enter");
  await step("HudiIngestOnlineJob").waitFor();
  await page.locator('[data-setting="kafkaSrc"]').waitFor();
});
