import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith } from "./pipelines.js";

test("a new pipeline is saved, and is the same after a reload", async (t) => {
  const { page, project, button, drop, previewFields, save, setting, step } = await openDesigner(t, {
    "data/cities.csv": "city\nOslo\n",
  });
  assert.equal(new URL(page.url()).hash, "", "the token must leave the address");
  await page.getByRole("main").getByRole("button", { name: "New pipeline" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("jobs/每日");
  await button("Create").click();
  await drop("csv-input", 200, 200);
  await setting("path").getByRole("combobox").click();
  await page.getByRole("option", { name: "data/cities.csv" }).click();
  await save();
  assert.deepEqual(project.document("jobs/每日.pipeline.yaml").steps, [
    { name: "csv_input", type: "csv-input", path: "data/cities.csv" },
  ]);

  await page.reload();
  await step("csv_input").click();
  assert.equal(await setting("path").getByRole("combobox").inputValue(), "data/cities.csv");
  await settlesOn(previewFields, ["city"]);
});

test("a new pipeline never replaces a file", async (t) => {
  const { page, project, button } = await openDesigner(t, projectWith([ORDERS]));
  await button("New pipeline").click();
  await page.getByRole("dialog").getByLabel("Name").fill("main");
  await button("Create").click();
  await page.getByRole("dialog").locator(".problem-note.error").waitFor();
  assert.deepEqual(project.document(MAIN).steps, [ORDERS]);
});

test("a save that fails says so and keeps the edits open", async (t) => {
  const { page, project, button, stepNames } = await openDesigner(t, projectWith([ORDERS]));
  await page.getByLabel("Description").fill("precious");
  rmSync(path.join(project.root, MAIN));
  mkdirSync(path.join(project.root, MAIN, "in the way"), { recursive: true });
  await button("Close main").click();
  await page.getByRole("dialog").getByRole("button", { name: "Save", exact: true }).click();
  await page.getByRole("alert").locator(".problem-note.error").waitFor();
  assert.deepEqual(await stepNames(), ["orders"]);
  assert.equal(await page.getByLabel("Description").inputValue(), "precious");
});

test("leaving the page with unsaved edits asks first", async (t) => {
  const { page } = await openDesigner(t, projectWith([ORDERS]));
  await page.getByLabel("Description").click();
  await page.keyboard.type("unsaved");
  const asked = page.waitForEvent("dialog");
  // Chromium can crash when it is closed after a close that was refused, so this leaves by reloading.
  await page.evaluate("setTimeout(() => location.reload())");
  const dialog = await asked;
  assert.equal(dialog.type(), "beforeunload");
  await dialog.dismiss();
  assert.equal(await page.getByLabel("Description").inputValue(), "unsaved");
});

test("an unknown step, parameters in any setting, numeric names and long numbers all survive a save", async (t) => {
  const { page, project, hops, save, setting, step } = await openDesigner(t, {
    ...projectWith([]),
    [MAIN]: `version: 1
parameters: { titled: { default: "true" }, load: { default: append } }
steps:
  - { name: orders, type: csv-input, path: orders.csv, header: "\${titled}" }
  - { name: future, type: teleport, from: orders, to: { planet: Mars, via: [1, true, null] } }
  - { name: lake, type: hive-output, from: future.arrived, table: ods.t, load: "\${load}" }
  - { name: years, type: rows, fields: { id: string, "2024": int, "2023": int }, rows: [[110101199003077777, 4, 3]] }
`,
  });
  const before = project.document(MAIN).steps;
  await settlesOn(hops, ["future.arrived > lake", "orders > future"]);
  await step("future").click();
  await page.getByText("Its settings are saved unchanged.").waitFor();
  await step("orders").click();
  assert.equal(await setting("header").getByRole("combobox").inputValue(), "${titled}");
  await step("lake").click();
  assert.equal(await setting("load").getByRole("combobox").inputValue(), "${load}");
  await step("years").click();
  await page.getByLabel("2023, row 1").fill("5");
  await save();

  const saved = project.document(MAIN).steps;
  assert.deepEqual(saved.slice(0, 3), before.slice(0, 3));
  assert.deepEqual(saved[3].rows, [["110101199003077777", 4, "5"]]);
  assert.deepEqual(project.text(MAIN).match(/202\d/g), ["2024", "2023"]);
});

test("broken settings open, and are saved as they were", async (t) => {
  const broken = [
    { ...ORDERS, header: [1, 2], delimiter: { not: "text" }, colour: "blue" },
    { ...LARGE, condition: 7 },
    { name: "sorted", type: "sort", from: "nowhere", by: "not a list" },
  ];
  const { page, project, save, step } = await openDesigner(t, projectWith(broken));
  await page.getByLabel("Description").fill("touched");
  for (const { name } of broken) {
    await step(name).click();
    await settlesOn(() => page.locator(".inspector").getByLabel("Name", { exact: true }).first().inputValue(), name);
  }
  await save();
  assert.deepEqual(project.document(MAIN).steps, broken);
});

test("a broken document names its line, and opens once it is mended", async (t) => {
  const { page, project, button, stepNames } = await openDesigner(t, { [MAIN]: "version: 1\nsteps: []\nstep: 3\n" });
  await page.getByText(`${MAIN} cannot be opened`).waitFor();
  assert.match(await page.locator(".open-problems").textContent(), /line 3/);
  await button("Try again").click();
  project.write(MAIN, { version: 1, steps: [ORDERS, LARGE] });
  await settlesOn(stepNames, ["orders", "large"]);
});
