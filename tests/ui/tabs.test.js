import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";
import { OTHER, tabsOf, TWO_PIPELINES } from "./tabs.js";

test("each tab has its own edits, history, selection and run values", async (t) => {
  const { page, project, button, setting, step, stepNames } = await openDesigner(t, TWO_PIPELINES);
  const { description, tab, unsavedTabs } = tabsOf(page);
  const bizdate = page.getByLabel("bizdate", { exact: true });
  await description.fill("first");
  await bizdate.fill("2024-03-01");
  await step("orders").click();

  await button("other").click();
  await settlesOn(stepNames, ["elsewhere"]);
  assert.equal(await bizdate.inputValue(), "");
  assert.ok(await button("Undo").isDisabled());
  await description.fill("second");
  assert.deepEqual(await unsavedTabs(), [MAIN, OTHER]);

  await page.keyboard.press("Alt+PageDown");
  await setting("path").waitFor();
  assert.deepEqual(await stepNames(), ["orders"]);
  await button("Undo").click();
  assert.equal(await description.inputValue(), "");
  assert.equal(await bizdate.inputValue(), "2024-03-01");
  assert.deepEqual(await unsavedTabs(), [OTHER]);

  await button("Redo").click();
  await tab("other").click();
  await page.keyboard.press("ControlOrMeta+Shift+s");
  await settlesOn(unsavedTabs, []);
  assert.deepEqual([project.document(MAIN).description, project.document(OTHER).description], ["first", "second"]);
});

test("closing a tab asks about its edits, and the last one leaves the start page", async (t) => {
  const { page, project, button, stepNames } = await openDesigner(t, TWO_PIPELINES);
  const { answer, description, openTabs } = tabsOf(page);
  await description.fill("kept");
  await button("other").click();
  await settlesOn(stepNames, ["elsewhere"]);
  await description.fill("dropped");

  await button("Close main").click();
  await answer("Cancel");
  assert.equal(await description.inputValue(), "kept");
  await page.keyboard.press("Alt+w");
  await answer("Save");
  await settlesOn(openTabs, [OTHER]);
  await button("Close other").click();
  await answer("Don't save");
  assert.deepEqual([project.document(MAIN).description, project.document(OTHER).description], ["kept", undefined]);

  await page.getByRole("main", { name: "Start page" }).getByRole("button", { name: "other" }).click();
  assert.equal(await description.inputValue(), "");
});

test("the tabs are there again at the next start", async (t) => {
  const { page, button, stepNames } = await openDesigner(t, TWO_PIPELINES);
  await button("other").click();
  await settlesOn(stepNames, ["elsewhere"]);
  await page.reload();
  await settlesOn(tabsOf(page).openTabs, [MAIN, OTHER]);
  await settlesOn(stepNames, ["elsewhere"]);
});

test("a run goes on behind another tab, and shows only on its own", async (t) => {
  const { page, button, runEnds, stepNames } = await openDesigner(t, {
    "gate.workflow.yaml": { version: 1, actions: [{ name: "gate", type: "wait-for-file", path: "go.txt" }] },
    ...projectWith([ORDERS]),
  });
  const { tab } = tabsOf(page);
  const spinner = tab("gate").getByRole("img", { name: "Running" });
  await button("Run").click();
  await spinner.waitFor();

  await button("main").click();
  await settlesOn(stepNames, ["orders"]);
  assert.equal(await page.locator(".run-status").count(), 0);
  await button("Run").click();
  await runEnds("done");
  assert.ok(await spinner.isVisible());

  await tab("gate").click();
  await runEnds("running");
  await button("Stop").click();
  await runEnds("cancelled");
});
