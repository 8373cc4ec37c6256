import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, ORDERS, projectWith } from "./pipelines.js";
import { wideProject } from "./wide.js";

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
  let isHeld = false;
  const held = new Promise((hold) => {
    page.route("**/api/preview", async (route) => {
      if (isHeld || route.request().postDataJSON().step !== "large") return route.continue();
      isHeld = true;
      const response = await route.fetch();
      hold(() => route.fulfill({ response }));
    });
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

const enteringCells = (page, column) => () =>
  page.locator(`.entering-grid tbody td:nth-of-type(${column})`).allTextContents();

test("the rows that enter a step stand beside those that leave, with new and retyped fields marked", async (t) => {
  const fields = { id: "string(id)", twice: "amount * 2" };
  const doubled = { name: "doubled", type: "formula", from: "large", fields };
  const both = { name: "both", type: "union", from: ["large", "large.rest"] };
  const { page, previewRows, step } = await openDesigner(t, projectWith([ORDERS, LARGE, doubled, both]));
  const changed = (change) => page.locator(`th[data-change="${change}"] .field-name`).allTextContents();
  await step("doubled").click();
  await settlesOn(enteringCells(page, 3), ["120.50", "310.25"]);
  await settlesOn(async () => (await previewRows()).map((row) => row[4]), ["241.00", "620.50"]);
  assert.deepEqual([await changed("added"), await changed("retyped")], [["twice"], ["id"]]);

  await step("both").click();
  await page.getByLabel("Input to show").selectOption("large.rest");
  await settlesOn(enteringCells(page, 2), ["Oslo", "Lima"]);
});

test("a column's profile counts NULLs and empty text apart, and compares long numbers exactly", async (t) => {
  const rows = [
    ["9007199254740993", "ab"],
    ["9007199254740992", "ab"],
    ["-10", ""],
    ["-9", null],
  ];
  const numbers = { name: "numbers", type: "rows", fields: { n: "bigint", note: "string" }, rows };
  const { page, button, step } = await openDesigner(t, projectWith([numbers]));
  const facts = () => page.locator(".column-profile dd").allTextContents();
  await step("numbers").click();
  await button("n bigint").click();
  await settlesOn(facts, ["0", "4", "-10", "9007199254740993"]);
  await button("note string").click();
  await settlesOn(facts, ["1 (25%)", "1 (25%)", "2", "", "ab", "0 – 2"]);
  assert.deepEqual(await page.locator(".profile-figures li").allTextContents(), ["ab2", "1"]);
  await page.keyboard.press("Escape");
  await settlesOn(facts, []);
});

test("of 500 columns only those near the view are in the page", async (t) => {
  const { page, previewFields, previewRows, step } = await openDesigner(t, wideProject([]));
  await step("wide").click();
  await settlesOn(async () => (await previewFields())[0], "c0");
  assert.ok((await previewFields()).length < 60);
  await page.locator(".data-grid").evaluate((grid) => grid.scrollTo({ left: grid.scrollWidth }));
  await settlesOn(async () => [(await previewFields()).at(-1), (await previewRows())[0].at(-1)], ["c499", "499"]);
});

test("a pinned sample stands in for its source until it is unpinned", async (t) => {
  const { page, project, button, previewRows, setting, step } = await openDesigner(t, projectWith([ORDERS, LARGE]));
  const cities = async () => (await previewRows()).map((row) => row[1]);
  await step("large").click();
  await button("Pin").click();
  await button("Unpin").waitFor();
  project.write("orders.csv", "id,city,amount\n7,Rome,500\n");
  await setting("condition").getByRole("textbox").fill("amount > 200");
  await settlesOn(cities, ["北京"]);
  await button("Unpin").click();
  await settlesOn(cities, ["Rome"]);
  await settlesOn(enteringCells(page, 2), ["Rome"]);
});
