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
