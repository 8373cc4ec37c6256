import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith } from "./pipelines.js";

const MISSPELT = { ...LARGE, condition: "amout > 100" };
const HAN = /\p{Script=Han}/u;

test("a problem is marked on its step and its setting, and the list leads to it", async (t) => {
  const { page, setting, step } = await openDesigner(t, projectWith([ORDERS, MISSPELT]));
  await step("large").locator(".step-problems.error").waitFor();
  assert.equal(await step("orders").locator(".step-problems").count(), 0);

  await page.getByRole("tab", { name: "Problems" }).click();
  await page
    .getByRole("tabpanel")
    .getByRole("button", { name: /large.*amout/ })
    .click();
  assert.match(await setting("condition").locator(".problem-note").textContent(), /Did you mean amount\?/);

  await setting("condition").getByRole("textbox").fill("amount > 100");
  await page.getByText("No problems found.").waitFor();
  assert.equal(await page.locator(".step-problems, .problem-note").count(), 0);
});

test("a Chinese browser gets Chinese steps, settings and problems, and a switch is remembered", async (t) => {
  const { page, button, setting, step } = await openDesigner(t, projectWith([ORDERS, MISSPELT]), { locale: "zh-CN" });
  await button("运行").waitFor();
  assert.match(await page.locator('[data-type="filter"]').textContent(), HAN);
  await step("large").click();
  assert.match(await setting("condition").locator(".setting-title").textContent(), HAN);
  assert.match(await setting("condition").locator(".problem-note").textContent(), /字段.*amout.*是否要用 amount？/);

  await button("EN").click();
  await settlesOn(async () => HAN.test(await setting("condition").textContent()), false);
  await page.reload();
  await button("Run").waitFor();
});

test("a formula completes field names, and the preview follows it", async (t) => {
  const doubled = { name: "doubled", type: "formula", from: "orders" };
  const { page, project, previewRows, save, setting, step } = await openDesigner(t, projectWith([ORDERS, doubled]));
  await step("doubled").click();
  await setting("fields").getByText("Fields is required").waitFor();
  await setting("fields").locator("input").fill("twice");
  await setting("fields").getByRole("textbox", { name: "Formula" }).pressSequentially("amo");
  await page.getByRole("option", { name: /^amount/ }).click();
  await page.keyboard.type(" * 2");
  await settlesOn(async () => (await previewRows()).map((row) => row[4]), ["241.00", "30.00", "620.50", "199.98"]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[1].fields, { twice: "amount * 2" });
});

test("pasted cells become fields and rows, and stay under their fields", async (t) => {
  const { page, project, drop, paste, previewFields, previewRows, save, setting } = await openDesigner(
    t,
    projectWith([]),
  );
  await drop("rows", 200, 200);
  await paste(setting("rows").getByRole("textbox"), 'code\tnote\tsize\r\n007\t"a\tb"\t1\r\n008\t\t2\r\n');
  await settlesOn(previewRows, [
    ["007", "a\tb", "1"],
    ["008", "", "2"],
  ]);

  await paste(page.getByLabel("note, row 2"), "x\t3\ny\t4");
  await setting("fields").getByRole("button", { name: "Move up" }).last().click();
  await setting("fields").getByRole("button", { name: "Remove" }).last().click();
  await settlesOn(previewFields, ["code", "size"]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[0].rows, [
    ["007", "1"],
    ["008", "3"],
    [null, "4"],
  ]);
});

test("a type takes a mask, and a setting that is cleared leaves the document", async (t) => {
  const { page, project, previewRows, save, setting, step } = await openDesigner(t, {
    ...projectWith([{ name: "days", type: "csv-input", path: "days.csv", encoding: "utf-8" }]),
    "days.csv": "day\n12月31日2024\n",
  });
  await step("days").click();
  await settlesOn(previewRows, [["12月31日2024"]]);
  await setting("encoding").getByRole("combobox").fill("");
  await setting("fields").getByRole("button", { name: "Add", exact: true }).click();
  await page.keyboard.type("da");
  await setting("fields").locator(".problem-note").waitFor();
  await page.getByRole("option", { name: /^day/ }).click();
  await setting("fields").getByLabel("Type").fill("date");
  await setting("fields").getByRole("button", { name: "Mask" }).click();
  await setting("fields").getByRole("combobox", { name: "Mask" }).fill("MM月dd日yyyy");
  await settlesOn(previewRows, [["2024-12-31"]]);
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { name: "days", type: "csv-input", path: "days.csv", fields: { day: { type: "date", mask: "MM月dd日yyyy" } } },
  ]);
});

test("an output's columns can be mapped one by one", async (t) => {
  const lake = { name: "lake", type: "hive-output", from: "orders", table: "ods.cities" };
  const { page, project, previewFields, save, setting, step } = await openDesigner(t, projectWith([ORDERS, lake]));
  await step("lake").click();
  await setting("create").getByRole("checkbox").check();
  await settlesOn(previewFields, ["id", "city", "amount", "placed"]);
  await setting("mapping").locator("select").selectOption({ label: "Column by column" });
  for (let times = 0; times < 2; times++) await setting("mapping").getByLabel("Remove").last().click();
  await page.getByLabel("Column", { exact: true }).last().fill("town");
  await settlesOn(previewFields, ["id", "town", "amount", "placed"]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[1], { ...lake, create: {}, mapping: { id: "id", town: "city" } });
});
