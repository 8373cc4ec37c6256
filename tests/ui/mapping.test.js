import assert from "node:assert/strict";
import { test } from "node:test";
import { sqlite } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith, shopWith } from "./pipelines.js";
import { ORDERS_CSV } from "./project.js";
import { wideProject } from "./wide.js";

const LOAD = { name: "load", type: "table-output", from: "orders", connection: "shop", table: "places" };

const withPlaces = (columns) => ({
  ...shopWith([ORDERS, LOAD], {}, `create table places (${columns})`),
  "orders.csv": ORDERS_CSV,
});

function pictureOf(page) {
  return {
    field: (name) => page.locator(`[data-field="${name}"]`),
    column: (name) => page.locator(`[data-column="${name}"]`),
    lines: () => page.locator("[data-link]").evaluateAll((paths) => paths.map((path) => path.dataset.link)),
  };
}

test("a field is dragged onto a column, with its value before and after, and the run writes it there", async (t) => {
  const { page, project, button, drag, runEnds, step } = await openDesigner(
    t,
    withPlaces("id integer, town text not null, amount integer, note text"),
  );
  const { field, column, lines } = pictureOf(page);
  await step("load").click();
  await settlesOn(lines, ["id > id", "amount > amount"]);
  const states = () =>
    Promise.all([column("town"), column("note"), field("city")].map((end) => end.getAttribute("data-state")));
  assert.deepEqual(await states(), ["missing", "empty", "unused"]);

  await column("note").scrollIntoViewIfNeeded();
  await drag(field("city"), column("town"));
  await settlesOn(lines, ["id > id", "city > town", "amount > amount"]);
  await settlesOn(() => column("amount").getAttribute("data-state"), "lossy");
  // The first row is a bad one, so the second is the sample.
  const samples = () =>
    Promise.all([field("amount"), column("amount")].map((end) => end.locator("samp").textContent()));
  await settlesOn(samples, ["15.00", "15"]);
  project.write("orders.csv", ORDERS_CSV.replace(/\.\d+/g, ".00"));
  await button("Run").click();
  await runEnds("done");
  assert.deepEqual(sqlite(project.root, "shop.db", "select * from places where id = 2"), [[2, "Oslo", 15, null]]);
});

test("lines by position are kept when one is changed by keyboard, and an empty field is never written", async (t) => {
  const { page, project, save, setting, step } = await openDesigner(t, withPlaces("a text, b text, c text, d text"));
  const { column, lines } = pictureOf(page);
  await step("load").click();
  await setting("mapping").locator("select").selectOption({ label: "By position" });
  await settlesOn(lines, ["id > a", "city > b", "amount > c", "placed > d"]);

  await column("a").press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("placed");
  await settlesOn(lines, ["id > a", "placed > b", "amount > c", "placed > d"]);
  await column("d").press("Delete");
  await column("c").click();
  await page.getByLabel("Field for c").fill("");
  await page.keyboard.press("Tab");
  await save();
  assert.deepEqual(project.document(MAIN).steps[1].mapping, { a: "id", b: "placed" });
});

test("a column of a table that will be created is renamed", async (t) => {
  const lake = { name: "lake", type: "hive-output", from: "orders", table: "ods.cities", create: {} };
  const { page, project, previewFields, save, step } = await openDesigner(t, projectWith([ORDERS, lake]));
  await step("lake").click();
  await pictureOf(page).column("city").click();
  await page.getByLabel("Column's name").fill("town");
  await page.keyboard.press("Enter");
  await settlesOn(previewFields, ["id", "town", "amount", "placed"]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[1], { ...lake, mapping: { town: "city" } });
});

test("among 500 columns, the large picture finds a column's field, and the filter brings two together", async (t) => {
  const { page, project, button, save, step } = await openDesigner(
    t,
    wideProject([{ ...LOAD, from: "wide", table: "wide" }]),
  );
  const { field, column, lines } = pictureOf(page);
  await step("load").click();
  await button("Open the mapping larger").click();
  await page.getByText("500 of 500 filled").waitFor();
  await column("c498").click();
  await field("c498").waitFor();
  assert.ok((await page.locator(".mapping-end").count()) < 100);

  await page.getByLabel("Filter fields and columns").fill("c123 c456");
  await settlesOn(lines, ["c456 > c456", "c123 > c123"]);
  await field("c123").click();
  await column("c456").click();
  await settlesOn(lines, ["c123 > c456", "c123 > c123"]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[1].mapping, { c456: "c123" });
});
