import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, ORDERS, projectWith } from "./pipelines.js";

test("the preview shows types, and the rows of each port", async (t) => {
  const { page, button, previewRows, step } = await openDesigner(t, projectWith([ORDERS, LARGE]));
  const ids = async () => (await previewRows()).map(([id]) => id);
  await step("large").click();
  await settlesOn(ids, ["1", "3"]);
  const types = await page.locator(".data-grid .field-type").allTextContents();
  assert.match(types.join(" "), /^bigint string decimal\(\d+,\d+\) date$/);
  await button("rest").click();
  await settlesOn(ids, ["2", "4"]);
});

test("NULL, empty text and the word NULL look different", async (t) => {
  const cells = [[null], [""], ["NULL"]];
  const notes = { name: "notes", type: "rows", fields: { note: "string" }, rows: cells };
  const { previewRows, step } = await openDesigner(t, projectWith([notes]));
  await step("notes").click();
  await settlesOn(previewRows, cells);
});

test("markup in data, names, labels and problems is shown as text", async (t) => {
  const markup = "<b class=shown>bold</b>";
  const { page, previewFields, previewRows, step } = await openDesigner(t, {
    ...projectWith([
      { name: "page", type: "csv-input", label: markup, path: "page.csv" },
      { name: "missing", type: "csv-input", path: "<b class=shown>.csv" },
    ]),
    "page.csv": `${markup}\n${markup} &amp;\n`,
  });
  await step("page").click();
  await settlesOn(previewRows, [[`${markup} &amp;`]]);
  assert.deepEqual(await previewFields(), [markup]);
  assert.equal(await step("page").locator("strong").textContent(), markup);
  assert.equal(await page.locator(".shown").count(), 0);

  await page.getByRole("tab", { name: "Problems" }).click();
  assert.match(await page.locator(".problem").textContent(), /<b class=shown>\.csv/);
  assert.equal(await page.locator(".shown").count(), 0);
});

test("a slow reply never replaces a later one", async (t) => {
  const { page, previewRows, setting, step } = await openDesigner(t, projectWith([ORDERS, LARGE]));
  const ids = async () => (await previewRows()).map(([id]) => id);
  const held = new Promise((hold) => {
    const answerLater = async (route) => {
      const response = await route.fetch();
      hold(() => route.fulfill({ response }));
    };
    page.route("**/api/preview", answerLater, { times: 1 });
  });
  await step("large").click();
  const release = await held;
  await setting("condition").getByRole("textbox").fill("id = 4");
  await settlesOn(ids, ["4"]);

  const delivered = page.waitForEvent("requestfinished", (request) => request.url().endsWith("/preview"));
  await release();
  await delivered;
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  assert.deepEqual(await ids(), ["4"]);
});
