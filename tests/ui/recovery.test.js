import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS } from "./pipelines.js";
import { eventually } from "./project.js";
import { OTHER, tabsOf, TWO_PIPELINES } from "./tabs.js";

const THEIRS = { version: 1, description: "theirs", steps: [ORDERS, LARGE] };

test("edits in every tab come back after the app is killed", async (t) => {
  const { page, project, button, crashAndRestart, save, stepNames } = await openDesigner(t, TWO_PIPELINES);
  const { choose, description, fileBar, tab, unsavedTabs } = tabsOf(page);
  await description.fill("宝贵");
  await button("other").click();
  await settlesOn(stepNames, ["elsewhere"]);
  await description.fill("unwanted");
  await eventually(() => assert.match(project.drafts(), /^(?=.*宝贵)(?=.*unwanted)/s));

  await crashAndRestart();
  await fileBar.getByText("Your unsaved edits were recovered.").waitFor();
  assert.deepEqual((await unsavedTabs()).sort(), [MAIN, OTHER]);
  await tab("other").click();
  await choose("Discard them");
  await settlesOn(() => description.inputValue(), "");
  await tab("main").click();
  assert.equal(project.document(MAIN).description, undefined);
  await save();
  assert.equal(project.document(MAIN).description, "宝贵");
  await settlesOn(project.drafts, "");
});

test("recovered edits to a file that has changed since are the user's to keep", async (t) => {
  const { page, project, crashAndRestart, save } = await openDesigner(t, TWO_PIPELINES);
  const { choose, description, fileBar } = tabsOf(page);
  await description.fill("mine");
  await eventually(() => assert.match(project.drafts(), /mine/));
  project.write(MAIN, THEIRS);
  await crashAndRestart();
  await fileBar.getByText("but the file has changed since").waitFor();
  await choose("Keep my edits");
  await save();
  assert.equal(project.document(MAIN).description, "mine");
});

test("a document without edits follows its file, even through a state that cannot be read", async (t) => {
  const { page, project, stepNames } = await openDesigner(t, TWO_PIPELINES);
  project.write(MAIN, THEIRS);
  await settlesOn(stepNames, ["orders", "large"]);
  assert.deepEqual(await tabsOf(page).unsavedTabs(), []);
  project.write(MAIN, "<<<<<<< HEAD\nversion: 1\n=======\n");
  await page.getByText(`${MAIN} cannot be opened`).waitFor();
  project.write(MAIN, { version: 1, steps: [ORDERS] });
  await settlesOn(stepNames, ["orders"]);
});

test("neither edits nor another program's change give way without a question", async (t) => {
  const { page, project, button, stepNames } = await openDesigner(t, TWO_PIPELINES);
  const { answer, choose, description, fileBar, unsavedTabs } = tabsOf(page);
  await description.fill("mine");
  project.write(MAIN, THEIRS);
  await page.keyboard.press("ControlOrMeta+s");
  await answer("Cancel");
  assert.deepEqual(project.document(MAIN), THEIRS);

  await fileBar.getByText("Another program changed this file").waitFor();
  await choose("Load the file");
  await settlesOn(stepNames, ["orders", "large"]);
  await button("Undo").click();
  assert.equal(await description.inputValue(), "mine");

  project.write(MAIN, { ...THEIRS, description: "theirs again" });
  await button("Save").click();
  await answer("Overwrite");
  await settlesOn(unsavedTabs, []);
  assert.equal(project.document(MAIN).description, "mine");
});

test("the tree follows new and deleted files, and a deleted document can be saved again", async (t) => {
  const { page, project, button } = await openDesigner(t, TWO_PIPELINES);
  project.write("new.pipeline.yaml", THEIRS);
  project.write("in/fresh.csv", "id\n1\n");
  rmSync(path.join(project.root, MAIN));
  await button("new").waitFor();
  await page.locator('[data-file="in/fresh.csv"]').waitFor();
  await button("main").waitFor({ state: "detached" });
  await tabsOf(page).choose("Save it again");
  await button("main").waitFor();
  assert.deepEqual(project.document(MAIN).steps, [ORDERS]);
});
