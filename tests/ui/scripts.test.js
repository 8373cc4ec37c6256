import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";

const TAGGED = { name: "tagged", type: "script", from: "orders", code: "var tag = 'x';", fields: { tag: "string" } };

test("a script completes fields and functions, and its preview follows", async (t) => {
  const { page, project, previewRows, save, setting, step } = await openDesigner(t, projectWith([ORDERS, TAGGED]));
  const tags = async () => (await previewRows()).map((row) => row.at(-1));
  await step("tagged").click();
  await settlesOn(tags, ["x", "x", "x", "x"]);
  await setting("code").getByRole("textbox").fill("var tag = ");
  await page.keyboard.type("subs");
  await page.getByRole("option", { name: /^substr/ }).click();
  await page.keyboard.type("(cit");
  await page.getByRole("option", { name: /^city/ }).click();
  await page.keyboard.type(", 0, 1);");
  await settlesOn(tags, ["上", "O", "北", "L"]);
  await save();
  assert.equal(project.document(MAIN).steps[1].code, "var tag = substr(city, 0, 1);");
});

test("the larger editor shows a syntax error's line, completes, and shares the document's undo", async (t) => {
  const { page, button, setting, step } = await openDesigner(t, projectWith([ORDERS, TAGGED]));
  await step("tagged").click();
  await setting("code").getByRole("button", { name: "Edit in a larger window" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox").fill("var tag = 1;\nvar = ");
  await dialog.locator(".problem-note.error", { hasText: /line 2/i }).waitFor();
  await page.keyboard.type("cit");
  await page.getByRole("option", { name: /^city/ }).click();
  await settlesOn(async () => {
    await page.keyboard.press("ControlOrMeta+z");
    return dialog.getByRole("textbox").textContent();
  }, TAGGED.code);
  await button("Close").click();
  assert.ok(await button("Save").isDisabled());
});
