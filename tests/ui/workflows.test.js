import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { DAY, days, FLOW, flowWith, log } from "./workflows.js";

test("a new workflow is drawn with three kinds of hop, undone, saved and opened again", async (t) => {
  const { page, project, button, connect, drop, hops, save, setting, step } = await openDesigner(t, {});
  await button("New workflow").click();
  await page.getByRole("dialog").getByLabel("Name").fill("flow");
  await button("Create").click();
  await page.getByText("Drag an action here to begin").waitFor();
  assert.equal(await page.locator('[data-type="csv-input"]').count(), 0);
  assert.deepEqual(await page.getByRole("tab").allTextContents(), ["Run", "History", "Problems"]);

  await drop("log", 150, 80);
  await setting("message").getByRole("textbox").fill("hello");
  for (const y of [80, 200, 320]) await drop("success", 550, y);
  await connect("log", "main", "success");
  await connect("log", "failure", "success_2");
  await connect("log", "always", "success_3");
  const drawn = ["log > success", "log.always > success_3", "log.failure > success_2"];
  await settlesOn(hops, drawn);
  const looks = await page
    .locator(".hop")
    .evaluateAll((lines) => lines.map((line) => line.ownerDocument.defaultView.getComputedStyle(line).stroke));
  assert.equal(new Set(looks).size, 3);

  await button("Undo").click();
  await settlesOn(hops, [drawn[0], drawn[2]]);
  await step("success_3").click();
  await setting("after").getByRole("combobox").selectOption({ label: "log · always" });
  await save();
  assert.deepEqual(project.document(FLOW).actions, [
    { name: "log", type: "log", message: "hello" },
    { name: "success", type: "success", after: "log" },
    { name: "success_2", type: "success", after: "log.failure" },
    { name: "success_3", type: "success", after: "log.always" },
  ]);
  await page.reload();
  await settlesOn(hops, drawn);
});

test("a setting called from is no hop, and the limit on rounds is saved", async (t) => {
  const mail = { name: "tell", type: "mail", after: "first", from: "etl@example.com" };
  const { project, hops, save, setting, step } = await openDesigner(t, flowWith([log("first"), mail]));
  await settlesOn(hops, ["first > tell"]);
  await setting("max-rounds").getByRole("textbox").fill("36");
  await step("tell").click();
  assert.equal(await setting("from").locator("input").inputValue(), "etl@example.com");
  await save();
  assert.deepEqual(project.document(FLOW).actions[1], mail);
  assert.equal(project.document(FLOW)["max-rounds"], 36);
});

test("a hop goes back through a condition, around the actions, and the rounds are counted", async (t) => {
  const count = "parent_job.setVariable('n', Number(parent_job.getVariable('n')) + 1); true";
  const { page, button, connect, runEnds, step } = await openDesigner(
    t,
    flowWith([
      { name: "begin", type: "set-variables", variables: { n: "0" } },
      { name: "count", type: "script", after: "begin", code: count },
      { name: "more", type: "condition", after: "count", condition: "${n} < 3" },
      log("end", "more.failure"),
    ]),
  );
  await connect("more", "main", "count");
  const arrow = await page.locator(".hop-arrow").boundingBox();
  assert.ok(arrow.y + arrow.height < (await step("count").boundingBox()).y);

  await button("Run").click();
  await runEnds("done");
  assert.equal(await step("count").locator(".step-counts").textContent(), "Doneround 3");
  assert.equal(await step("more").locator(".step-counts").getAttribute("data-state"), "false");
  assert.equal(await step("end").locator(".step-counts").textContent(), "Done");
});

test("problems show on the action, and the document that it names opens", async (t) => {
  const { page, button, runEnds, setting, step, stepNames } = await openDesigner(
    t,
    flowWith([{ name: "load", type: "pipeline", run: "absent.pipeline.yaml" }], [1]),
  );
  await step("load").locator(".step-problems.error").waitFor();
  await button("Run").click();
  await runEnds("invalid");
  await page.getByRole("tabpanel").locator("button.problem").click();
  await setting("run").locator(".problem-note.error").waitFor();
  assert.ok(await button("Open this document").isDisabled());

  await setting("run").getByRole("combobox").click();
  await page.getByRole("option", { name: DAY }).click();
  await step("load").locator(".step-problems").waitFor({ state: "detached" });
  await button("Open this document").click();
  await settlesOn(stepNames, ["orders", "copy"]);

  await button("flow").click();
  await step("load").dblclick();
  await settlesOn(stepNames, ["orders", "copy"]);
});

test("Stop ends a waiting workflow, and Run then offers to resume it", async (t) => {
  const gate = { name: "gate", type: "wait-for-file", after: "first", path: "go.txt" };
  const { page, project, button, runEnds, step } = await openDesigner(
    t,
    flowWith([{ name: "first", type: "pipeline", run: DAY }, gate, log("last", "gate")], [1]),
  );
  await button("Run").click();
  await step("gate").locator('[data-state="running"]').waitFor();
  await button("Stop").click();
  await runEnds("cancelled");
  await step("gate").locator('[data-state="stopped"]').waitFor();

  project.write("go.txt", "go");
  await button("Run").click();
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await runEnds("done");
  await step("last").locator('[data-state="done"]').waitFor();
  await page.getByRole("tab", { name: "History" }).click();
  await settlesOn(() => page.locator(".history tr[data-status]").count(), 1);
});

test("a loop goes through one kind of thing, whose problems show in its place", async (t) => {
  const { project, button, runEnds, save, setting, step } = await openDesigner(t, flowWith([days(2)], [1, 2]));
  await step("days").click();
  await setting("each/time-span/step").locator("input").fill("1 fortnight");
  await setting("each/time-span/step").locator(".problem-note.error").waitFor();
  await setting("each").locator("select").first().selectOption("file");
  await setting("each").locator("input").fill("in/*.csv");
  await setting("parameters").getByLabel("Value").fill("2024030${index}");
  await save();
  assert.deepEqual(project.document(FLOW).actions[0].each, { file: "in/*.csv" });
  await button("Run").click();
  await runEnds("done");
  assert.equal(await step("days").locator(".step-counts").textContent(), "2 / 2");
});

test("JSON is saved as a value, and as text while it does not parse", async (t) => {
  const call = { name: "call", type: "http", url: "http://127.0.0.1/hook" };
  const { project, save, setting, step } = await openDesigner(t, flowWith([call]));
  await step("call").click();
  await setting("json").getByRole("textbox").fill('{"months": [1, 2');
  await setting("json").getByText("This is not valid JSON").waitFor();
  await save();
  assert.equal(project.document(FLOW).actions[0].json, '{"months": [1, 2');
  await setting("json").getByRole("textbox").fill('{"months": [1, 2]}');
  await save();
  assert.deepEqual(project.document(FLOW).actions[0].json, { months: [1, 2] });
});
