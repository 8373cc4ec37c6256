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
  await setting("condition").locator(":focus").waitFor();
  assert.equal(await setting("condition").locator(".unknown-name").textContent(), "amout");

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

test("a suggestion is taken in one click, for a field, a function, a key, a parameter and a hop", async (t) => {
  const tagged = {
    name: "tagged",
    type: "formula",
    from: "orders",
    fields: { tag: "concat('citty ', uper(city), '${sufix}')", name: "concat('citty ', citty)" },
  };
  const { page, project, button, save, setting, step } = await openDesigner(
    t,
    projectWith([{ ...ORDERS, fields: { amout: "double" } }, tagged, { ...LARGE, from: "taged" }], {
      parameters: { suffix: { default: "!" } },
    }),
  );
  await page.getByRole("tab", { name: "Problems" }).click();
  for (const name of ["tagged", "amount", "suffix", "upper"]) await button(`Use ${name}`).click();
  await step("tagged").click();
  await setting("fields").getByRole("button", { name: "Use city" }).click();
  await page.getByText("No problems found.").waitFor();
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { ...ORDERS, fields: { amount: "double" } },
    { ...tagged, fields: { tag: "concat('citty ', upper(city), '${suffix}')", name: "concat('citty ', city)" } },
    { ...LARGE, from: "tagged" },
  ]);
});

test("a formula completes functions, earlier formulas and parameters, and a query completes functions", async (t) => {
  const tagged = { name: "tagged", type: "formula", from: "orders", fields: { town: "city", tag: "1" } };
  const query = { name: "query", type: "sql", from: "orders", sql: "select 1" };
  const { page, previewRows, setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, tagged, query], { parameters: { suffix: { default: "!" } } }),
  );
  async function complete(typed, option) {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: option }).click();
  }
  await step("tagged").click();
  await settlesOn(async () => (await previewRows())[1]?.at(-1), "1");
  await setting("fields").getByRole("textbox", { name: "Formula" }).last().fill("");
  await complete("uppe", /^upper ?\(string\)/);
  await complete("(tow", /^town/);
  await complete(") || '${suf", "suffix");
  await page.keyboard.type("'");
  await settlesOn(async () => (await previewRows())[1]?.at(-1), "OSLO!");

  await step("query").click();
  await setting("sql").getByRole("textbox").fill("select ");
  await complete("ma", /^max ?\(/);
  await complete("(amo", /^amount/);
  await page.keyboard.type(") from orders");
  await settlesOn(previewRows, [["310.25"]]);
});

test("a step's help lists its ports and settings, in either language", async (t) => {
  const { page, button, step } = await openDesigner(t, projectWith([ORDERS, LARGE]), { locale: "zh-CN" });
  await step("large").click();
  await button("帮助").click();
  assert.match(
    await page.getByRole("region", { name: "帮助" }).textContent(),
    /其余行 未被保留的行.*条件 condition必填/,
  );
  await button("EN").click();
  await page.getByRole("region", { name: "Help" }).getByText("Condition condition").waitFor();
});

test("a hop is disabled and enabled among a step's inputs, and the preview follows", async (t) => {
  const { page, project, previewRows, save, setting, step } = await openDesigner(t, projectWith([ORDERS, LARGE]));
  await step("large").click();
  await setting("from").getByRole("button", { name: "Disable hop" }).click();
  await page.getByRole("tabpanel").getByText("Does not run").waitFor();
  await save();
  assert.deepEqual(project.document(MAIN).steps[1], { ...LARGE, disabled: "orders" });
  await setting("from").getByRole("button", { name: "Enable hop" }).click();
  await settlesOn(async () => (await previewRows()).length, 2);
});

test("a step with an optional input offers the settings that name a field once it has one", async (t) => {
  const alone = { name: "alone", type: "xml-input", path: "a.xml", rows: "/a", fields: { id: "@id" } };
  const { setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, alone, { ...alone, name: "fed", from: "orders" }]),
  );
  await step("fed").click();
  await setting("text-field").waitFor();
  await step("alone").click();
  await setting("text-field").waitFor({ state: "detached" });
  await setting("rows").waitFor();
});
