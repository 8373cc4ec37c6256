import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { ORDERS, projectWith } from "./pipelines.js";
import { ORDERS_CSV } from "./project.js";
import { DAY, days, flowWith, log } from "./workflows.js";

const TYPED = { ...ORDERS, fields: { amount: "decimal(15,2)" } };
const GOOD = { name: "good", type: "csv-output", from: "orders", path: "good.csv" };
const DIRTY = `${ORDERS_CSV}5,Pisa,<b>lots</b>,2024-03-04\n`;
const NUMBERS = { name: "numbers", type: "csv-input", path: "numbers.csv" };
const numbers = (count) => ["n", ...Array(count).keys(), ""].join("\n");

/** A rate limit makes it last until it is stopped. */
const slowCopy = (name) => ({
  version: 1,
  speed: { "rows-per-second": 2000 },
  steps: [NUMBERS, { name, type: "csv-output", from: "numbers", path: `${name}.csv` }],
});

const view = (page, name) => page.getByRole("group", { name: "View" }).getByRole("button", { name }).click();
const cellsOf = (rows) => rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
const badCount = (page, step) => page.locator(`tr[data-step="${step}"] [data-metric="rows_bad"] button`);

test("the step that holds a run back is marked, and a trivial run has none", async (t) => {
  const code = "for (var i = 0; i < 100; i++) n = n + 0;";
  const { page, project, button, runEnds } = await openDesigner(t, {
    ...projectWith([
      NUMBERS,
      { name: "slow", type: "script", from: "numbers", code },
      { name: "file", type: "csv-output", from: "slow", path: "out.csv" },
    ]),
    "numbers.csv": numbers(0),
  });
  const marked = () =>
    page.locator("tr:has(.bottleneck-tag)").evaluateAll((rows) => rows.map((row) => row.dataset.step));
  await button("Run").click();
  await runEnds("done");
  assert.deepEqual(await marked(), []);

  project.write("numbers.csv", numbers(1_000_000));
  await button("Run").click();
  await settlesOn(marked, ["slow"]);
  await button("Stop").click();
  await runEnds("cancelled");
});

test("two documents run at once, each with its own progress, chart and outcome", async (t) => {
  const { page, button, runEnds } = await openDesigner(t, {
    "numbers.csv": numbers(1_000_000),
    "first.pipeline.yaml": slowCopy("one"),
    "second.pipeline.yaml": slowCopy("two"),
  });
  const open = (name) => page.locator(".side-item", { hasText: name }).click();
  const steps = () => page.locator(".metrics tbody th").allTextContents();
  await button("Run").click();
  await page.getByRole("progressbar", { name: "Input read" }).waitFor();
  await page.getByText(/^about .* left$/).waitFor();

  await open("second");
  await button("Run").waitFor();
  assert.equal(await page.locator(".run-status, .step-counts").count(), 0);
  await button("Run").click();
  await settlesOn(steps, ["numbers", "two"]);
  await button("Stop").click();
  await runEnds("cancelled");

  await open("first");
  await runEnds("running");
  await settlesOn(steps, ["numbers", "one"]);
  await view(page, "Throughput");
  await page.locator('.throughput [data-series="written"] polyline').waitFor({ state: "attached" });
  await button("Stop").click();
  await runEnds("cancelled");
  assert.match(await page.locator(".throughput figcaption").textContent(), /^On averageRead [1-9][\d,]* rows\/s/);
});

test("the log is filtered by level, step and text", async (t) => {
  const code = 'writeToLog(amount > 100 ? "e" : "m", "seen in " + city);';
  const { page, button, runEnds } = await openDesigner(
    t,
    projectWith([ORDERS, { name: "tell", type: "script", from: "orders", code }, { ...GOOD, from: "tell" }]),
  );
  const messages = async () => (await page.locator(".log-message").allTextContents()).sort();
  await button("Run").click();
  await runEnds("done");
  await view(page, "Log");
  await page.getByRole("combobox", { name: "Step", exact: true }).selectOption("tell");
  await settlesOn(async () => [...new Set(await page.locator(".log-source").allTextContents())], ["tell"]);
  await page.getByLabel("Search the log").fill("OSLO");
  await settlesOn(messages, ["seen in Oslo"]);
  await page.getByRole("tabpanel").getByLabel("Level").selectOption("Errors");
  await page.getByText("No lines match").waitFor();
  await page.getByLabel("Search the log").press("Escape");
  await settlesOn(messages, ["seen in 上海", "seen in 北京"]);
});

for (const [where, controls] of [
  ["the errors port", {}],
  ["the saved file", { dirty: {} }],
]) {
  test(`a bad-row count leads to the reasons, and on to the whole rows in ${where}`, async (t) => {
    const { page, button, previewRows, runEnds } = await openDesigner(t, {
      ...projectWith([TYPED, GOOD], { "error-limit": { rows: 1 }, ...controls }),
      "orders.csv": DIRTY,
    });
    await button("Run").click();
    await runEnds("done");
    await badCount(page, "orders").click();
    const rows = page.locator(".reasons tbody tr[aria-rowindex]");
    await rows.waitFor();
    const [[position, field, value, reason]] = await cellsOf(rows);
    assert.deepEqual([position, field, value], ["line 6", "amount", "<b>lots</b>"]);
    assert.match(reason, /decimal/);
    await rows.click();
    await page.locator(".run-notes").getByText("orders.csv · line 6").waitFor();

    if (controls.dirty) await page.getByRole("heading", { name: "Saved files" }).waitFor();
    await button("Whole rows").click();
    await settlesOn(async () => (await previewRows()).map((row) => row.includes("Pisa")), [true]);
    assert.equal(await button("Replay").count(), controls.dirty ? 1 : 0);
  });
}

test("the history compares a run with the one before, or with another", async (t) => {
  const { page, project, button } = await openDesigner(t, projectWith([TYPED, GOOD], { "error-limit": { rows: 1 } }));
  const counts = async () => (await cellsOf(page.locator(".comparison tbody tr"))).map((row) => row.slice(4))[1];
  for (const [index, more] of ["", "6,Rome,1,2024-03-05\n", "7,Bern,x,2024-03-05\n"].entries()) {
    project.write("orders.csv", ORDERS_CSV + more);
    await button("Run").click();
    await page.getByRole("tab", { name: "History" }).click();
    await settlesOn(() => page.locator('.history tr[data-status="done"]').count(), index + 1);
  }
  await page.locator(".history tbody th").first().click();
  await view(page, "Compare");
  await settlesOn(counts, ["4", "5", "−1", "1", "0", "+1"]);
  const trend = page.getByRole("group", { name: "Run times" }).getByRole("button");
  assert.equal(await trend.count(), 3);
  await trend.last().click();
  await settlesOn(counts, ["4", "4", "", "1", "0", "+1"]);

  await button("Back to the list").click();
  await page.locator(".history tbody th").last().click();
  await view(page, "Compare");
  await page.getByText("There is no earlier run").waitFor();
});

test("a workflow's timeline has its iterations in order, and one opens into its pipeline", async (t) => {
  const { page, button, runEnds, stepNames } = await openDesigner(
    t,
    flowWith([log("first"), days(3, { after: "first" })], [1, 2, 3]),
  );
  await button("Run").click();
  await runEnds("done");
  await view(page, "Timeline");
  const bars = page.locator("tr[data-iteration] .time-track i");
  await settlesOn(() => bars.count(), 3);
  const [one, two, three] = await bars.evaluateAll((all) => all.map((bar) => parseFloat(bar.style.left)));
  assert.ok(one < two && two < three && three < 100);

  const enter = page.locator('tr[data-iteration="2"]').getByRole("button", { name: "Show its steps" });
  await enter.click();
  assert.equal(await page.locator('tr[data-step="copy"] [data-metric="rows_out"]').textContent(), "4");
  assert.match(await page.locator(".inner-run header").textContent(), /days #2 › day.*2024-03-02/);
  await page.keyboard.press("Escape");
  await page.locator(".inner-run").waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  assert.equal(await button("Open pipeline").getAttribute("title"), DAY);
  await button("Open pipeline").click();
  await settlesOn(stepNames, ["orders", "copy"]);
});
