import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith } from "./pipelines.js";

test("the canvas and the settings share one history, and typing is undone at once", async (t) => {
  const { page, button, connect, drop, hops, setting, step, stepNames } = await openDesigner(t, projectWith([ORDERS]));
  await drop("filter", 640, 120);
  await connect("orders", "main", "filter");
  await step("filter").click();
  const condition = setting("condition").getByRole("textbox");
  await condition.pressSequentially("id > 2");

  await page.keyboard.press("ControlOrMeta+z");
  await settlesOn(() => condition.textContent(), "");
  assert.deepEqual(await hops(), ["orders > filter"]);
  await page.keyboard.press("ControlOrMeta+z");
  await settlesOn(hops, []);
  await button("Undo").click();
  await settlesOn(stepNames, ["orders"]);
  assert.ok(await button("Undo").isDisabled());
  assert.ok(await button("Save").isDisabled());

  for (let times = 0; times < 3; times++) await page.keyboard.press("ControlOrMeta+Shift+z");
  await settlesOn(() => condition.textContent(), "id > 2");
  await settlesOn(hops, ["orders > filter"]);
});

test("deleting a step takes its hops, and a hop can be deleted alone", async (t) => {
  const sorted = { name: "sorted", type: "sort", from: "large", by: ["id"] };
  const { page, project, hops, save, step, stepNames } = await openDesigner(t, projectWith([ORDERS, LARGE, sorted]));
  await step("large").click();
  await page.keyboard.press("Delete");
  await settlesOn(stepNames, ["orders", "sorted"]);
  await settlesOn(hops, []);
  await page.keyboard.press("ControlOrMeta+z");
  await settlesOn(hops, ["large > sorted", "orders > large"]);

  const hop = await page.getByLabel("Hop from large to sorted").boundingBox();
  await page.mouse.click(hop.x + hop.width / 2, hop.y + hop.height / 2);
  await page.keyboard.press("Delete");
  await save();
  assert.deepEqual(project.document(MAIN).steps, [ORDERS, LARGE, { name: "sorted", type: "sort", by: ["id"] }]);
});

test("a hop into a full step, or one that makes a loop, is refused with the reason", async (t) => {
  const head = { name: "head", type: "sort", by: ["id"] };
  const tail = { name: "tail", type: "sort", from: "head", by: ["id"] };
  const { page, connect, hops } = await openDesigner(t, projectWith([ORDERS, head, tail]));
  await connect("orders", "main", "tail");
  await page.getByRole("alert").getByText("tail takes no more inputs").waitFor();
  await connect("tail", "main", "head");
  await page.getByRole("alert").getByText("would make a loop").waitFor();
  assert.deepEqual(await hops(), ["head > tail"]);
});

test("a join's inputs are in the order drawn, and can be swapped", async (t) => {
  const cities = {
    name: "cities",
    type: "rows",
    fields: { city: "string", zone: "string" },
    rows: [["Oslo", "north"]],
  };
  const joined = { name: "joined", type: "join", kind: "left", keys: { city: "city" } };
  const { page, project, button, connect, previewRows, save, step } = await openDesigner(
    t,
    projectWith([ORDERS, cities, joined]),
  );
  await connect("orders", "main", "joined");
  await connect("cities", "main", "joined");
  await step("joined").click();
  await settlesOn(async () => (await previewRows()).length, 4);
  assert.deepEqual(await page.locator(".hop-order").allTextContents(), ["1", "2"]);

  await button("Swap").click();
  await settlesOn(previewRows, [["Oslo", "north", "2", "15.00", "2024-03-01"]]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[2].from, ["cities", "orders"]);
});

test("renaming a step carries its hops and its position along", async (t) => {
  const small = { name: "small", type: "sort", from: "LARGE.rest", by: ["id"] };
  const layout = { orders: { x: 0, y: 0 }, large: { x: 240, y: 40 }, small: { x: 480, y: 160 } };
  const { page, project, hops, save, step } = await openDesigner(t, projectWith([ORDERS, LARGE, small], { layout }));
  await step("large").click();
  const name = page.getByLabel("Name", { exact: true });
  await name.fill("orders");
  await page.getByText("Another step has this name.").waitFor();
  await name.fill("大额");
  await name.press("Enter");
  await settlesOn(hops, ["orders > 大额", "大额.rest > small"]);
  await save();
  const saved = project.document(MAIN);
  assert.equal(saved.steps[2].from, "大额.rest");
  assert.deepEqual(saved.layout, { orders: layout.orders, 大额: layout.large, small: layout.small });
});

test("a document without a layout is drawn from left to right, and a move is saved", async (t) => {
  const { page, project, drag, save, step } = await openDesigner(t, projectWith([LARGE, ORDERS]));
  await step("large").hover();
  const [first, second] = [await step("orders").boundingBox(), await step("large").boundingBox()];
  assert.ok(first.x + first.width < second.x);

  await drag(step("large"), page.locator(".canvas"), { x: 600, y: 420 });
  await save();
  const { layout } = project.document(MAIN);
  assert.ok(layout.large.y > layout.orders.y + 48);
});

test("a hop that skips a step is not laid out behind it", async (t) => {
  const both = { name: "both", type: "union", from: ["orders", "large"] };
  const { step } = await openDesigner(t, projectWith([ORDERS, LARGE, both]));
  await step("both").hover();
  const [start, between, end] = await Promise.all(["orders", "large", "both"].map((name) => step(name).boundingBox()));
  assert.ok(Math.abs(between.y - (start.y + end.y) / 2) >= between.height);
});

test("the palette finds steps by title, type and alias, and Enter adds after the selected step", async (t) => {
  const { page, hops, step, stepNames } = await openDesigner(t, projectWith([ORDERS]));
  const search = page.getByLabel("Search steps");
  const found = () => page.locator(".palette-item").evaluateAll((items) => items.map((item) => item.dataset.type));
  await search.fill("parquet");
  // The spatial steps are also called GeoParquet.
  await settlesOn(found, ["parquet-input", "spatial-input", "parquet-output", "spatial-output", "spatial-export"]);
  await search.fill("hive-out");
  await settlesOn(found, ["hive-output"]);
  await search.fill("no such thing");
  await page.getByText("No step matches.").waitFor();

  await step("orders").click();
  await search.fill("calculator");
  await settlesOn(found, ["formula"]);
  await search.press("Enter");
  await page.locator('[data-type="csv-output"]').dblclick();
  await settlesOn(stepNames, ["orders", "formula", "csv_output"]);
  await settlesOn(hops, ["formula > csv_output", "orders > formula"]);
});

test("a group of the palette folds, and a search still finds its steps", async (t) => {
  const { page } = await openDesigner(t, projectWith([ORDERS]));
  const [palette, item] = [page.locator(".palette"), page.locator('[data-type="csv-input"]')];
  await item.waitFor();
  await palette.getByRole("heading", { name: "Input", exact: true }).click();
  await item.waitFor({ state: "hidden" });
  await palette.getByRole("textbox").fill("csv");
  await item.waitFor();
});
