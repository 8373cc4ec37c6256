import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { ORDERS_CSV } from "./project.js";
import { days, FLOW, flowWith, iterationStates, log } from "./workflows.js";

const GO_ON = { "on-failure": "continue" };

const row = (page, iteration) => page.locator(`.ledger tr[data-iteration="${iteration}"]`);
const removeOutput = (project) => rmSync(path.join(project.root, "out"), { recursive: true });
const written = (project) => [1, 2, 3, 4].filter((day) => project.has(`out/2024030${day}.csv`));

test("a failed loop shows its ledger when opened later, and resumes where it failed", async (t) => {
  const { page, project, button, runEnds, step } = await openDesigner(
    t,
    flowWith([days(4), log("end", "days")], [1, 2, 4]),
  );
  await button("Run").click();
  await runEnds("failed");
  await page.reload();
  await settlesOn(() => iterationStates(page), ["done", "done", "failed", "pending"]);
  assert.equal(await step("days").locator(".step-counts").textContent(), "2 / 41 failed");
  assert.deepEqual(await page.locator(".totals button").allTextContents(), ["Done2", "Failed1", "Pending1"]);
  assert.equal(await row(page, 2).locator('[data-column="rows"]').textContent(), "4");
  assert.equal(
    await row(page, 2).locator('[data-column="parameters"]').textContent(),
    "start=2024-03-02 · end=2024-03-03",
  );
  assert.match(await row(page, 3).locator('[data-column="problem"]').textContent(), /20240303\.csv/);

  removeOutput(project);
  project.write("in/20240303.csv", ORDERS_CSV);
  await button("Resume").click();
  await runEnds("done");
  assert.deepEqual(await iterationStates(page), ["done", "done", "done", "done"]);
  assert.deepEqual(written(project), [3, 4]);
  await step("end").locator('[data-state="done"]').waitFor();
});

test("one iteration is run again, then the failed ones, then a done one after a question", async (t) => {
  const { page, project, button, runEnds } = await openDesigner(t, flowWith([days(4, GO_ON)], [1]));
  const rerun = (iteration) => row(page, iteration).getByRole("button", { name: "Rerun this one" }).click();
  await button("Run").click();
  await runEnds("failed");
  await page.locator('.totals [data-state="failed"]').click();
  await settlesOn(() => iterationStates(page), ["failed", "failed", "failed"]);
  await page.locator('.totals [data-state="failed"]').click();

  removeOutput(project);
  for (const day of [2, 3, 4]) project.write(`in/2024030${day}.csv`, ORDERS_CSV);
  await rerun(3);
  await settlesOn(() => iterationStates(page), ["done", "failed", "done", "failed"]);
  assert.deepEqual(written(project), [3]);

  removeOutput(project);
  await button("Rerun failed").click();
  await runEnds("done");
  assert.deepEqual(written(project), [2, 4]);

  removeOutput(project);
  await rerun(1);
  await button("Run again").click();
  await settlesOn(() => written(project), [1]);
});

test("a password that the history masks is asked for again", async (t) => {
  const { page, project, button, runEnds } = await openDesigner(
    t,
    flowWith([days(2)], [1], { parameters: { password: {} } }),
  );
  await page.locator(".run-value", { hasText: "password" }).getByRole("textbox").fill("made-up");
  await button("Run").click();
  await runEnds("failed");
  await page.reload();
  project.write("in/20240302.csv", ORDERS_CSV);
  await button("Resume").click();
  await page.getByRole("dialog").getByLabel("password").fill("made-up");
  await page.keyboard.press("Enter");
  await runEnds("done");
});

test("of ten thousand iterations only those in view are in the page, and a killed run shows as interrupted", async (t) => {
  const hours = { "time-span": { start: "2024-01-01 00:00:00", end: "2025-02-20 16:00:00", step: "1 hour" } };
  const { page, button, crashAndRestart, runEnds, step } = await openDesigner(t, {
    "samovar.yaml": { name: "shop", "time-zone": "UTC" },
    [FLOW]: { version: 1, actions: [{ name: "hours", type: "loop", each: hours, run: "gate.workflow.yaml" }] },
    "gate.workflow.yaml": { version: 1, actions: [{ name: "gate", type: "wait-for-file", path: "never.txt" }] },
  });
  await button("Run").click();
  await row(page, 1).and(page.locator('[data-state="running"]')).waitFor();
  await step("hours").getByText("0 / 10,000").waitFor();
  await row(page, 1).getByRole("button", { name: "Expand" }).click();
  await page.locator('.ledger tr[data-state="running"]', { hasText: "gate" }).waitFor();
  await page.locator(".run-table").evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await row(page, 10_000).waitFor();
  assert.ok((await iterationStates(page)).length < 100);
  await button("Timeline").click();
  await row(page, 1).locator(".time-track i").waitFor();
  assert.ok((await iterationStates(page)).length < 100);

  await crashAndRestart();
  await runEnds("interrupted");
  assert.deepEqual(await page.locator(".totals button").allTextContents(), ["Interrupted1", "Pending9,999"]);
  assert.ok(await button("Resume").isEnabled());
});
