import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";

const FILES = projectWith([ORDERS, { name: "copy", type: "csv-output", from: "orders", path: "out/${bizdate}.csv" }], {
  parameters: { region: { default: "north" } },
});

async function openNewSchedule(t) {
  const designer = await openDesigner(t, FILES);
  await designer.button("New schedule").click();
  const dialog = designer.page.getByRole("dialog");
  return {
    ...designer,
    dialog,
    field: (label) => dialog.getByLabel(label, { exact: true }).first(),
    press: (name) => dialog.last().getByRole("button", { name, exact: true }).click(),
    times: () => dialog.locator(".time-list li").allTextContents(),
  };
}

test("a schedule shows its next times as it is typed, and is saved, renamed and deleted", async (t) => {
  const { page, project, dialog, field, press, times } = await openNewSchedule(t);
  const allMatch = (pattern) => settlesOn(async () => (await times()).filter((time) => pattern.test(time)).length, 5);
  await field("Repeat").selectOption("Weekdays at 08:00");
  await allMatch(/ 08:00/);
  await field("Cron expression").fill("0 25 * * *");
  await dialog.locator(".time-list .problem-note.error").waitFor();
  await field("Cron expression").fill("0 2 1 * ?");
  await allMatch(/-01 02:00/);

  await field("Name").fill("monthly");
  await field("Time zone").selectOption("Asia/Shanghai");
  await dialog.getByText("The document has region=north.").waitFor();
  await dialog.getByPlaceholder("Name").fill("region");
  await field("Value").fill("south");
  await field("If times were missed").selectOption("Run them all");
  await field("If it is still running").selectOption("Skip this time");
  await field("On").uncheck();
  await press("Save");
  await page.locator('[data-schedule="monthly"]').getByText("off").click();
  const saved = {
    run: MAIN,
    cron: "0 2 1 * ?",
    "time-zone": "Asia/Shanghai",
    parameters: { region: "south" },
    missed: "all",
    overlap: "skip",
    enabled: false,
  };
  assert.deepEqual(project.document("samovar.yaml").schedules, { monthly: saved });

  await field("Name").fill("每月");
  await press("Save");
  await page.locator('[data-schedule="每月"] .side-item').click();
  assert.deepEqual(project.document("samovar.yaml").schedules, { 每月: saved });

  await press("Delete");
  await page.getByText("Delete the schedule 每月?").waitFor();
  await press("Delete");
  await page.locator("[data-schedule]").waitFor({ state: "detached" });
  assert.equal(project.document("samovar.yaml").schedules, undefined);
});

test("a schedule fires by itself, and the history names it", async (t) => {
  const { page, field, press } = await openNewSchedule(t);
  await field("Name").fill("often");
  await field("Cron expression").fill("* * * * * ?");
  await press("Save");
  await page.getByRole("tab", { name: "History" }).click();
  await page.locator('.history tr[data-status="done"]', { hasText: "often" }).first().waitFor();
});

test("a backfill lists its times, runs each with its own bizdate, and leaves out those that are done", async (t) => {
  const { page, project, field, press, times } = await openNewSchedule(t);
  await field("On").uncheck();
  await press("Save");
  async function list(from, to, expected) {
    await page.locator('[data-schedule="main"] .side-item').click();
    await press("Backfill…");
    await field("First date").fill(from);
    await field("Last date").fill(to);
    await settlesOn(async () => (await times()).map((time) => time.slice(0, 10)), expected);
  }

  await list("2024-02-28", "2024-03-01", ["2024-02-28", "2024-02-29", "2024-03-01"]);
  assert.ok(!project.has("out"), "listing must run nothing");
  await press("Start 3 runs");
  await settlesOn(() => page.locator('.history tr[data-status="done"]').count(), 3);
  for (const day of ["20240227", "20240228", "20240229"]) assert.ok(project.has(`out/${day}.csv`), day);

  await list("2024-02-28", "2024-03-02", ["2024-03-02"]);
});
