import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { builtProgram } from "./project.js";
import { DAY, days, flowWith, iterationStates, log } from "./workflows.js";

test("the history lists runs from the designer and the command line, with their figures, ledger and log", async (t) => {
  const { page, project, button, runEnds } = await openDesigner(
    t,
    flowWith([log("first"), days(2, { after: "first" })], [1]),
  );
  const documents = page.locator('.history td[data-column="document"]');
  await page.getByRole("tab", { name: "History" }).click();
  await page.getByText("No runs yet").waitFor();
  execFileSync(builtProgram("samovar"), ["run", DAY], { cwd: project.root, stdio: "ignore" });
  await settlesOn(() => documents.allTextContents(), ["day"]);

  await button("Run").click();
  await runEnds("failed");
  await page.getByRole("tab", { name: "History" }).click();
  await settlesOn(() => documents.allTextContents(), ["flow", "day"]);
  assert.deepEqual(await page.locator(".history tbody th").allTextContents(), ["Failed", "Done"]);

  await documents.last().click();
  assert.equal(await page.locator('tr[data-step="copy"] [data-metric="rows_out"]').textContent(), "4");
  await button("Back to the list").click();
  await button("This document").click();
  await settlesOn(() => documents.allTextContents(), ["flow"]);

  await documents.click();
  await settlesOn(() => iterationStates(page), ["done", "failed"]);
  await page.locator('tr[data-iteration="2"] [data-column="state"]').click();
  await page.locator(".run-notes .problem-note", { hasText: "20240302.csv" }).waitFor();
  await page.getByRole("group", { name: "View" }).getByText("Log").click();
  await page.getByRole("log").getByText("first says hello").waitFor();
});
