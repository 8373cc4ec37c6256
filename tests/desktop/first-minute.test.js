import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { draftsIn, eventually } from "../ui/project.js";
import { openWindow } from "./window.js";

const SAMPLE = "2-sales-by-region.pipeline.yaml";
const EDIT = "an edit worth keeping";

test("a first start offers the samples, and an edit to one survives a kill", async (t) => {
  const { project, click, crashAndRestart, evaluate, find, shortcut, texts, type } = await openWindow(t);
  const shows = (selector, expected) => eventually(async () => assert.deepEqual(await texts(selector), expected));
  const samples = path.join(project.scratch, "Samovar samples");
  const saved = () => readFileSync(path.join(samples, SAMPLE), "utf8");
  const description = ".inspector textarea";

  await find(".start-page");
  await shows('[data-start="recent"]', []);
  await click('[data-start="samples"]');
  await click(`.side-item[title="${SAMPLE}"]`);
  await find(`.document-tab[data-path="${SAMPLE}"][data-front="true"]`);
  await type(description, EDIT);
  await eventually(() => assert.ok(draftsIn(samples).includes(EDIT)));

  await crashAndRestart();
  await shows('[data-start="recent"] strong', ["Samovar samples"]);
  await click('[data-start="recent"]');
  await shows(".file-bar p", ["Your unsaved edits were recovered."]);
  assert.ok((await evaluate("return document.querySelector(arguments[0]).value", description)).includes(EDIT));
  assert.ok(!saved().includes(EDIT));

  await shortcut("s");
  await shows(".dirty-mark", []);
  assert.ok(saved().replaceAll(/\s+/g, " ").includes(EDIT));
});

test("started on a file, it opens a document in its project, and offers to import another tool's job", async (t) => {
  const empty = "version: 1\nsteps: []\n";
  const files = { "a.pipeline.yaml": empty, "在/b.pipeline.yaml": empty, "old.ktr": "<transformation/>" };
  const first = await openWindow(t, files, "在/b.pipeline.yaml");
  await first.find('.document-tab[data-path="在/b.pipeline.yaml"][data-front="true"]');

  const second = await openWindow(t, files, "old.ktr");
  await second.find(".import-path input");
  assert.equal(await second.evaluate("return document.querySelector('.import-path input').value"), "old.ktr");
});
