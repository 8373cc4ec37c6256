import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { MAIN } from "./pipelines.js";
import { TWO_PIPELINES } from "./tabs.js";

async function pick(page, query, keys = "ControlOrMeta+k") {
  await page.keyboard.press(keys);
  await page.getByRole("dialog", { name: "Command palette" }).waitFor();
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
}

test("the command palette opens a document, finds a step and runs commands", async (t) => {
  const { page, runEnds, setting, stepNames } = await openDesigner(t, TWO_PIPELINES);
  await pick(page, "other");
  await settlesOn(stepNames, ["elsewhere"]);
  await pick(page, "elsew", "ControlOrMeta+Shift+p");
  assert.equal(await setting("path").getByRole("combobox").inputValue(), "orders.csv");
  await pick(page, "run");
  await runEnds("done");

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("undo");
  await page.getByText("Nothing matches.").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("F1");
  assert.match(await page.getByRole("dialog", { name: "Keyboard shortcuts" }).textContent(), /Next paneF6/);
});

test("keys move between the panes and through the tree", async (t) => {
  const { page, stepNames } = await openDesigner(t, TWO_PIPELINES);
  const visited = [];
  for (const key of ["F6", "F6", "F6", "F6", "F6", "Shift+F6", "Alt+1"]) {
    await page.keyboard.press(key);
    visited.push(await page.evaluate("document.activeElement.closest('[data-region]').dataset.region"));
  }
  assert.deepEqual(visited, ["project", "palette", "canvas", "dock", "settings", "dock", "project"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await settlesOn(stepNames, ["elsewhere"]);

  const left = async () => Math.round((await page.locator(".canvas").boundingBox()).x);
  const before = await left();
  await page.keyboard.press("ControlOrMeta+b");
  await settlesOn(left, 1);
  await page.keyboard.press("Alt+1");
  await settlesOn(left, before);
});

test("the theme follows the system until one is chosen, which is remembered", async (t) => {
  const { page, button } = await openDesigner(t, TWO_PIPELINES, { colorScheme: "dark" });
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const dark = await background();
  await page.emulateMedia({ colorScheme: "light" });
  await settlesOn(async () => (await background()) === dark, false);
  await pick(page, "dark");
  await page.reload();
  await button("Theme: dark").waitFor();
  assert.equal(await background(), dark);
});

test("a section of the tree folds, and a long list of files is cut short", async (t) => {
  const files = Object.fromEntries([1, 2, 3, 4, 5, 6].map((day) => [`in/${day}.csv`, "id\n1\n"]));
  const { page, button } = await openDesigner(t, { ...TWO_PIPELINES, ...files });
  const shown = () => page.locator("[data-file]").count();
  assert.equal(await shown(), 5);
  await button("Show all 7").click();
  await settlesOn(shown, 7);
  await button("Data files").click();
  await settlesOn(shown, 0);
});

test("a data file in the tree becomes an input, by a drag or by Enter", async (t) => {
  const { page, project, save, stepNames } = await openDesigner(t, {
    ...TWO_PIPELINES,
    "in/a.csv": "id\n1\n",
    "in/b.csv": "id\n2\n",
  });
  await page.locator('[data-file="in/a.csv"]').dragTo(page.locator(".canvas"), { targetPosition: { x: 300, y: 80 } });
  await page.locator('[data-file="in/b.csv"]').press("Enter");
  await settlesOn(stepNames, ["orders", "a", "b"]);
  await save();
  assert.deepEqual(
    project.document(MAIN).steps.map(({ path }) => path),
    ["orders.csv", "in/a.csv", "in/b.csv"],
  );
});

test("a document is deleted after a question", async (t) => {
  const { page, project, stepNames } = await openDesigner(t, TWO_PIPELINES);
  const isThere = () => existsSync(path.join(project.root, "other.pipeline.yaml"));
  await pick(page, "other");
  await settlesOn(stepNames, ["elsewhere"]);
  for (const answer of ["Cancel", "Delete"]) {
    assert.ok(isThere());
    await pick(page, "delete this doc");
    await page
      .getByRole("dialog", { name: "Delete other.pipeline.yaml?" })
      .getByRole("button", { name: answer })
      .click();
  }
  await settlesOn(isThere, false);
  await settlesOn(() => page.locator(".document-tab").count(), 1);
});

test("a copy is saved under a new name, and never over a document", async (t) => {
  const { page, project } = await openDesigner(t, TWO_PIPELINES);
  const { field, press, closes } = dialogOf(page);
  await pick(page, "save a copy");
  await field("Name").fill("other");
  await press("Create");
  await page
    .getByRole("dialog")
    .getByText(/exists/)
    .waitFor();
  await field("Name").fill("old/main");
  await press("Create");
  await closes();
  assert.deepEqual(project.document("old/main.pipeline.yaml").steps, project.document(MAIN).steps);
  assert.equal(project.document("other.pipeline.yaml").steps[0].name, "elsewhere");
});
