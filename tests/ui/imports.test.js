import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { JOBS } from "./foreign.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";

async function dropFile(page, project, name) {
  const dataTransfer = await page.evaluateHandle((address) => {
    const dropped = new globalThis.DataTransfer();
    dropped.setData("text/uri-list", address);
    return dropped;
  }, `file://${project.root}/${name}`);
  await page.locator(".canvas").dispatchEvent("drop", { dataTransfer, clientX: 600, clientY: 200 });
}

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
  assert.match(faults.join("\n"), /not XML[^]*no counterpart of `?SapInput/);
  assert.ok(project.has("partial.pipeline.yaml"));

  await button("whole.pipeline.yaml").click();
  await step("writer").waitFor();
  await button("Run").click();
  await runEnds("done");
});

test("a dropped transformation is offered for import, and what it lacks is a problem on the canvas", async (t) => {
  const { page, project, button, step } = await openDesigner(t, { ...projectWith([ORDERS]), ...JOBS });
  await dropFile(page, project, "old/partial.ktr");
  assert.equal(await page.getByLabel("File or folder").inputValue(), "old/partial.ktr");
  await page.keyboard.press("Enter");
  await button("partial.pipeline.yaml").click();
  await step("调用接口").click();
  await page.getByText("was not imported").first().waitFor();
});

test("a dropped file becomes its input step, unless it is a job", async (t) => {
  const data = { "a.json": '[{"job": 1}]', "b.xlsx": "", "c.xls": "", "d.ods": "", "e.xml": "<a/>", "f.yaml": "a: 1" };
  const { page, project, save, step } = await openDesigner(t, { ...projectWith([ORDERS]), ...JOBS, ...data });
  for (const name of Object.keys(data)) {
    await dropFile(page, project, name);
    await step(name[0]).waitFor();
  }
  await save();
  assert.deepEqual(
    project
      .document(MAIN)
      .steps.slice(1)
      .map(({ type }) => type),
    ["json-input", "excel-input", "excel-input", "excel-input", "xml-input", "yaml-input"],
  );
  await dropFile(page, project, "old/whole.json");
  assert.equal(await page.getByLabel("File or folder").inputValue(), "old/whole.json");
});

test("a long report puts what needs work first, can be narrowed, and comes back", async (t) => {
  const more = Object.fromEntries([1, 2, 3, 4].map((number) => [`old/a${number}.json`, JOBS["old/whole.json"]]));
  const { page, button, step } = await openDesigner(t, { ...JOBS, ...more });
  const groups = () => page.locator(".import-report li").evaluateAll((all) => all.map(({ dataset }) => dataset.group));
  await page.locator('[data-start="import"]').click();
  await page.getByLabel("File or folder").fill("old");
  await page.keyboard.press("Enter");
  await settlesOn(async () => (await groups()).lastIndexOf("faulty"), 1);
  await button("Need work 2").click();
  await settlesOn(groups, ["faulty", "faulty"]);
  await page.getByLabel("Filter by file, step or reason").fill("sapinput");
  await settlesOn(groups, ["faulty"]);
  await button("partial.pipeline.yaml").click();
  await step("调用接口").waitFor();
  await page.keyboard.press("Control+Shift+P");
  await page.keyboard.type("last import");
  await page.keyboard.press("Enter");
  await page.getByText("7 jobs found, 5 converted whole.").waitFor();
});

test("steps that cover each other are set apart, and a note with no size shows all of its text", async (t) => {
  const layout = { orders: { x: 0, y: 0 }, again: { x: 60, y: 10 } };
  const notes = [
    { x: 300, y: 0, text: `${"每月一次，先清空再装载。".repeat(12)}\n${"and then the rest\n".repeat(9)}` },
  ];
  const { page, step } = await openDesigner(t, projectWith([ORDERS, { ...ORDERS, name: "again" }], { layout, notes }));
  const [upper, lower] = [await step("orders").boundingBox(), await step("again").boundingBox()];
  assert.ok(lower.y > upper.y + upper.height);
  assert.equal(await page.locator(".note p").evaluate((note) => note.scrollHeight - note.clientHeight), 0);
});

test("a sub-pipeline's steps are in the run's table, and a double click on its card opens it", async (t) => {
  const inner = [
    { name: "in", type: "pipeline-input" },
    { name: "out", type: "pipeline-output", from: "in" },
  ];
  const caller = { name: "caller", type: "sub-pipeline", from: "orders", run: "part.pipeline.yaml" };
  const each = { ...caller, name: "each", type: "run-each" };
  const files = { ...projectWith([ORDERS, caller, each]), "part.pipeline.yaml": { version: 1, steps: inner } };
  const { page, button, runEnds, step } = await openDesigner(t, files);
  await step("caller").waitFor();
  await button("Run").click();
  await runEnds("done");
  await page.locator('.metrics [data-step^="caller/"] button').first().click();
  await page.locator('.selected > [data-step="caller"]').waitFor();
  for (const name of ["caller", "each"]) {
    await step(name).dblclick();
    await step("out").waitFor();
    await page.locator(".document-tab").getByText("main").click();
  }
});
