import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner } from "./designer.js";
import { JOBS } from "./foreign.js";
import { ORDERS, projectWith } from "./pipelines.js";

test("a folder of jobs is imported from the command palette, and its report leads to each pipeline", async (t) => {
  const { page, project, button, runEnds, step } = await openDesigner(t, { ...projectWith([ORDERS]), ...JOBS });
  await step("orders").waitFor();
  await page.keyboard.press("Control+Shift+P");
  await page.keyboard.type("Import jobs");
  await page.keyboard.press("Enter");
  await page.getByLabel("File or folder").fill("missing");
  await page.keyboard.press("Enter");
  await page.locator("dialog .problem-note").waitFor();
  await page.getByLabel("File or folder").fill("old");
  await page.keyboard.press("Enter");
  await page.getByText("3 jobs found, 1 converted whole.").waitFor();
  const faults = await page.locator(".import-report .error").allTextContents();
  assert.match(faults.join("\n"), /not XML[^]*no counterpart of `?Rest/);
  assert.ok(project.has("partial.pipeline.yaml"));

  await button("whole.pipeline.yaml").click();
  await step("writer").waitFor();
  await button("Run").click();
  await runEnds("done");
});

test("a dropped transformation is offered for import, and what it lacks is a problem on the canvas", async (t) => {
  const { page, project, button, step } = await openDesigner(t, { ...projectWith([ORDERS]), ...JOBS });
  const dataTransfer = await page.evaluateHandle((address) => {
    const dropped = new globalThis.DataTransfer();
    dropped.setData("text/uri-list", address);
    return dropped;
  }, `file://${project.root}/old/partial.ktr`);
  await page.locator(".canvas").dispatchEvent("drop", { dataTransfer, clientX: 600, clientY: 200 });
  assert.equal(await page.getByLabel("File or folder").inputValue(), "old/partial.ktr");
  await page.keyboard.press("Enter");
  await button("partial.pipeline.yaml").click();
  await step("调用接口").click();
  await page.getByText("was not imported").first().waitFor();
});
