import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";

const STEPS = [
  { name: "numbers", type: "rows", fields: { n: "int" }, rows: [[1], [2]] },
  { name: "total", type: "sql", from: "numbers", sql: "select sum(n) as total from numbers" },
  { name: "logged", type: "log-rows", from: "total" },
];

/** Its Spark hangs up at once. A check needs no server. */
async function sparkProject(t) {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const url = `jdbc:hive2://127.0.0.1:${server.address().port}/default`;
  return { ...projectWith(STEPS), "samovar.yaml": { connections: { lake: { url, spark: url } } } };
}

const pickerOf = (page) => page.locator(".engine-picker select");

test("with Spark chosen, each step says where it runs, by which SQL or why not, and the choice stays", async (t) => {
  const { page, button, step } = await openDesigner(t, await sparkProject(t));
  const place = (name) => step(name).locator(".step-place").getAttribute("data-place");
  await step("total").waitFor();
  assert.equal(await page.locator(".step-place").count(), 0);
  await pickerOf(page).selectOption("spark");
  assert.deepEqual([await place("total"), await place("logged")], ["cluster", "machine"]);

  await step("total").click();
  await button("Copy the SQL").click();
  const sql = await page.locator(".placement pre").textContent();
  assert.match(sql, /sum\(/i);
  await settlesOn(() => page.evaluate(() => navigator.clipboard.readText()), sql);

  await step("logged").click();
  await page.locator(".placement").getByText("On this machine", { exact: true }).waitFor();
  await button("中文").click();
  await page
    .locator(".placement .hint")
    .getByText(/\p{Script=Han}/u)
    .waitFor();

  await page.reload();
  assert.equal(await place("total"), "cluster");
  await pickerOf(page).selectOption("local");
  await settlesOn(() => page.locator(".step-place").count(), 0);
});

test("a run is given the engine, and steps on the cluster show a state and no figures", async (t) => {
  const { page, button, runEnds, step } = await openDesigner(t, await sparkProject(t));
  await pickerOf(page).selectOption("spark");
  await step("total").locator(".step-place").waitFor();
  await button("Run").click();
  await runEnds("failed");
  assert.doesNotMatch(await step("numbers").locator(".step-counts").textContent(), /\d/);
  await page.locator('.metrics [data-step="numbers"] .uncounted').waitFor();

  await page.getByRole("tab", { name: "History" }).click();
  await page.locator('.history td[data-column="engine"]').getByText("Spark").click();
  await page.locator('.metrics [data-step="numbers"] .uncounted').waitFor();
});

test("a project without Spark is told how to get it, and a schedule keeps its engine", async (t) => {
  const { page, project } = await openDesigner(t, projectWith([ORDERS]));
  await pickerOf(page).selectOption("spark");
  await page.getByRole("alert").getByText("Spark Thrift Server").waitFor();

  const dialog = dialogOf(page);
  await page.getByRole("region", { name: "Schedules" }).locator(".icon-button").click();
  await dialog.field("Engine").selectOption("spark");
  await dialog.press("Save");
  await dialog.closes();
  assert.equal(project.document("samovar.yaml").schedules.main.engine, "spark");
});

test("a workflow's pipelines run on the chosen engine", async (t) => {
  const actions = [{ name: "load", type: "pipeline", run: MAIN }];
  const { page, button, runEnds, step } = await openDesigner(t, {
    ...(await sparkProject(t)),
    "all.workflow.yaml": { version: 1, actions },
  });
  await page.locator('.project-tree [title="all.workflow.yaml"]').click();
  await step("load").waitFor();
  await button("Run").click();
  await runEnds("done");
  await pickerOf(page).selectOption("spark");
  await button("Run").click();
  await runEnds("failed");
});
