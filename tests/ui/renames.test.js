import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith } from "./pipelines.js";

const DOUBLED = { name: "doubled", type: "formula", from: "orders", fields: { twice: "amount * 2" } };
const LATER = { ...LARGE, from: "doubled", condition: "twice > 200" };

test("a field is renamed from its header, later uses follow, and one undo takes all back", async (t) => {
  const script = {
    name: "noted",
    type: "script",
    from: "large",
    code: "var note = 'x' + twice;",
    fields: { note: "string" },
  };
  const { page, project, button, previewFields, save, setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, DOUBLED, LATER, script], { description: "Kept" }),
  );
  await step("doubled").click();
  await page
    .locator(".data-grid")
    .getByRole("button", { name: /^twice/ })
    .dblclick();
  await page.getByLabel("New name").fill("city");
  await button("Rename").click();
  await page.locator(".field-rename .problem-note.error").waitFor();
  await page.getByLabel("New name").fill("两倍");
  await page.keyboard.press("Enter");
  await settlesOn(previewFields, ["id", "city", "amount", "placed", "两倍"]);
  await page.locator(".unchanged-uses").getByRole("button", { name: /noted/ }).click();
  await setting("code").locator(":focus").waitFor();
  await save();
  const saved = project.document(MAIN);
  assert.deepEqual(
    [saved.description, saved.steps[1].fields, saved.steps[2].condition],
    ["Kept", { 两倍: "amount * 2" }, "两倍 > 200"],
  );

  await page.keyboard.press("ControlOrMeta+z");
  await save();
  assert.deepEqual(project.document(MAIN).steps, [ORDERS, DOUBLED, LATER, script]);
});

test("a query follows a step's new name", async (t) => {
  const query = { name: "query", type: "sql", from: "orders", sql: "select orders.id, 'orders' as kind from orders" };
  const { page, project, save, setting, step } = await openDesigner(t, projectWith([ORDERS, query]));
  await step("orders").click();
  await page.getByLabel("Name", { exact: true }).fill("sales");
  await page.keyboard.press("Enter");
  await step("query").click();
  const followed = "select sales.id, 'orders' as kind from sales";
  await settlesOn(() => setting("sql").getByRole("textbox").textContent(), followed);
  await save();
  assert.deepEqual(project.document(MAIN).steps[1], { ...query, from: "sales", sql: followed });
});

test("a click on a field names the steps and fields that it came from", async (t) => {
  const { page, step } = await openDesigner(t, projectWith([ORDERS, DOUBLED, LATER]));
  const path = () => page.locator(".field-path li").allTextContents();
  await step("large").click();
  await page
    .locator(".data-grid")
    .getByRole("button", { name: /^twice/ })
    .click();
  await settlesOn(path, ["orders amount", "doubled twice", "large twice"]);
  await step("orders").click();
  await settlesOn(path, []);
});
