import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { LARGE, MAIN, ORDERS, projectWith, shopWith } from "./pipelines.js";
import { ORDERS_CSV } from "./project.js";

const SORTED = { name: "sorted", type: "sort", from: "large", by: ["id"] };
const ROW = { orders: { x: 0, y: 0 }, large: { x: 224, y: 0 }, sorted: { x: 448, y: 0 } };

async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

async function dragTo(page, source, [x, y]) {
  await source.hover();
  await page.mouse.down();
  await page.mouse.move(x, y, { steps: 6 });
  await page.mouse.up();
}

async function typeAndEnter(page, text) {
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

const clickCanvas = (page, options) => page.locator(".canvas").click({ position: { x: 120, y: 40 }, ...options });
const selected = (page) =>
  page.locator(".react-flow__node.selected .step").evaluateAll((steps) => steps.map((step) => step.dataset.step));

for (const locale of ["en-US", "zh-CN"]) {
  test(`typing adds connected steps by English, pinyin initials, Kettle's name and Chinese in ${locale}`, async (t) => {
    const { page, project, save, stepNames } = await openDesigner(t, projectWith([]), { locale });
    await clickCanvas(page);
    for (const typed of ["csv in", "gljl", "Sort rows", "/分组"]) await typeAndEnter(page, typed);
    await settlesOn(stepNames, ["csv_input", "filter", "sort", "group"]);
    await save();
    assert.deepEqual(
      project.document(MAIN).steps.map(({ from }) => from),
      [undefined, "csv_input", "filter", "sort"],
    );
  });
}

test("a hop drawn into empty space asks for its step, and Escape adds none", async (t) => {
  const { page, hops, step } = await openDesigner(t, projectWith([ORDERS, LARGE]));
  await step("large").hover();
  const [x, y] = await middleOf(step("large"));
  const rest = step("large").locator('[data-port="rest"]');
  await dragTo(page, rest, [x + 40, y + 100]);
  await page.getByText("After large.rest").waitFor();
  assert.equal(await page.locator('[data-choice="csv-input"]').count(), 0);
  await page.keyboard.press("Escape");
  await dragTo(page, rest, [x + 40, y + 100]);
  await typeAndEnter(page, "sort");
  await settlesOn(hops, ["large.rest > sort", "orders > large"]);
});

test("a step that is dropped on a hop goes into it, and one undo takes it out", async (t) => {
  const loose = { name: "loose", type: "sort", by: ["id"] };
  const layout = { ...ROW, loose: { x: 0, y: 120 } };
  const { page, project, hops, save, step } = await openDesigner(t, projectWith([ORDERS, LARGE, loose], { layout }));
  await step("loose").hover();
  const hop = await middleOf(page.getByLabel("Hop from orders to large"));
  await dragTo(page, step("loose"), hop);
  await settlesOn(hops, ["loose > large", "orders > loose"]);
  await save();
  const saved = project.document(MAIN).layout;
  assert.deepEqual([saved.orders, saved.loose, saved.large], Object.values(ROW));

  await page.keyboard.press("ControlOrMeta+z");
  await settlesOn(hops, ["orders > large"]);
  await dragTo(page, page.locator('[data-type="formula"]'), hop);
  await settlesOn(hops, ["formula > large", "orders > formula"]);
});

test("a dropped file becomes an input, if its place and its kind are known", async (t) => {
  const files = { ...projectWith([]), "in/订单 3.tsv": "a\tb\n1\tx\n" };
  const { page, project, previewRows, save, stepNames } = await openDesigner(t, files);
  async function drop(given) {
    const dataTransfer = await page.evaluateHandle(({ name, content, address }) => {
      const dropped = new globalThis.DataTransfer();
      if (address) dropped.setData("text/uri-list", address);
      else dropped.items.add(new File([content], name));
      return dropped;
    }, given);
    const [clientX, clientY] = await middleOf(page.locator(".canvas"));
    await page.locator(".canvas").dispatchEvent("drop", { dataTransfer, clientX, clientY });
  }
  await drop({ name: "orders.csv", content: ORDERS_CSV });
  await settlesOn(stepNames, ["orders"]);
  await drop({ address: encodeURI(`file://${project.root}/in/订单 3.tsv`) });
  await settlesOn(async () => (await previewRows()).at(-1), ["1", "x"]);
  await drop({ name: "elsewhere.csv", content: "a\n" });
  await page.getByRole("alert").getByText("does not tell where elsewhere.csv is").waitFor();
  await drop({ name: "photo.png", content: "" });
  await page.getByRole("alert").getByText("photo.png is not a CSV").waitFor();
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    ORDERS,
    { name: "订单_3", type: "csv-input", path: "in/订单 3.tsv" },
  ]);
});

test("a dragged table and pasted cells become inputs", async (t) => {
  const { page, project, paste, save, stepNames } = await openDesigner(t, shopWith([]));
  await page.locator('[data-connection="shop"] .side-item').click();
  await page.locator('[data-table="orders"] .side-item').dragTo(page.locator(".canvas"));
  await settlesOn(stepNames, ["orders"]);
  await paste(page.locator(".canvas"), "city\tzone\n上海\teast\n");
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { name: "orders", type: "table-input", connection: "shop", table: "orders" },
    { name: "rows", type: "rows", fields: { city: "string", zone: "string" }, rows: [["上海", "east"]] },
  ]);
});

test("steps go to another document with their hops and parameters, and text fields keep the clipboard", async (t) => {
  const other = "other.pipeline.yaml";
  const large = { ...LARGE, condition: "amount > ${least}" };
  const parameters = { least: { default: "100" } };
  const files = {
    ...projectWith([ORDERS, large, SORTED], { parameters }),
    [other]: { version: 1, steps: [{ ...ORDERS, name: "large" }] },
  };
  const { page, project, save, step, stepNames } = await openDesigner(t, files);
  await page.locator(`.side-item[title="${MAIN}"]`).click();
  await step("large").click();
  await step("sorted").click({ modifiers: ["ControlOrMeta"] });
  await page.keyboard.press("ControlOrMeta+x");
  await settlesOn(stepNames, ["orders"]);
  await save();

  await page.locator(`.side-item[title="${other}"]`).click();
  await settlesOn(stepNames, ["large"]);
  const search = page.getByLabel("Search steps");
  await search.press("ControlOrMeta+v");
  assert.match(await search.inputValue(), /sorted/);
  await clickCanvas(page);
  await page.keyboard.press("ControlOrMeta+v");
  await save();
  const saved = project.document(other);
  assert.deepEqual(saved.steps.slice(1), [
    { name: "large_2", type: "filter", condition: large.condition },
    { ...SORTED, from: "large_2" },
  ]);
  assert.deepEqual(saved.parameters, parameters);
});

test("a disabled hop turns off what follows, and stays so through a rename", async (t) => {
  const { page, project, button, save, step } = await openDesigner(t, projectWith([ORDERS, LARGE, SORTED]));
  const off = () => page.locator(".step[data-off]").evaluateAll((steps) => steps.map((each) => each.dataset.step));
  await step("sorted").hover();
  await page.mouse.click(...(await middleOf(page.getByLabel("Hop from large to sorted"))), { button: "right" });
  await page.getByRole("menuitem", { name: "Disable hop" }).click();
  await settlesOn(off, ["sorted"]);

  await step("large").click();
  await page.getByLabel("Name", { exact: true }).fill("big");
  await page.keyboard.press("Enter");
  await step("big").waitFor();
  await save();
  assert.deepEqual(project.document(MAIN).steps[2], { ...SORTED, from: "big", disabled: "big" });

  await page.mouse.click(...(await middleOf(page.getByLabel("Hop from big to sorted"))));
  await button("Enable hop").click();
  await settlesOn(off, []);
  await button("Disable hop").click();
  await step("big").click();
  await page.keyboard.press("Delete");
  await save();
  assert.deepEqual(project.document(MAIN).steps[1], { name: "sorted", type: "sort", by: ["id"] });
});

test("a note is written, moved, resized, deleted and brought back", async (t) => {
  const { page, project, save } = await openDesigner(t, projectWith([ORDERS]));
  const notes = () => project.document(MAIN).notes;
  const note = page.locator(".note");
  await clickCanvas(page, { button: "right" });
  await page.getByRole("menuitem", { name: "Add a note" }).click();
  await page.getByRole("textbox", { name: "Note" }).pressSequentially("<b>每月</b> first");
  await page.keyboard.press("Escape");
  assert.equal(await note.textContent(), "<b>每月</b> first");
  await save();
  const [{ x, y, text }] = notes();

  const [left, top] = await middleOf(note);
  await dragTo(page, note, [left + 80, top + 40]);
  const [right, bottom] = await middleOf(page.locator(".note-corner"));
  await dragTo(page, page.locator(".note-corner"), [right + 64, bottom + 32]);
  await save();
  const [changed] = notes();
  assert.ok(changed.x > x && changed.y > y && changed.width > 240 && changed.height > 110, JSON.stringify(changed));

  await page.keyboard.press("Delete");
  await save();
  assert.equal(notes(), undefined);
  await page.keyboard.press("ControlOrMeta+z");
  await save();
  assert.deepEqual(notes(), [{ ...changed, text }]);
});

test("the keyboard walks, nudges, connects, duplicates, arranges and deletes", async (t) => {
  const files = projectWith([ORDERS, LARGE, { ...SORTED, from: undefined }], { layout: ROW });
  const { page, project, hops, save, setting, stepNames } = await openDesigner(t, files);
  async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  }
  await clickCanvas(page);
  await press("ArrowRight", "ArrowRight");
  await settlesOn(() => selected(page), ["large"]);
  await press("Shift+ArrowDown", "Shift+ArrowDown", ">");
  await typeAndEnter(page, "sorted rest");
  await settlesOn(hops, ["large.rest > sorted", "orders > large"]);
  await save();
  assert.deepEqual(project.document(MAIN).layout.large, { x: 224, y: 16 });

  await press("Enter");
  await setting("condition").locator(":focus").waitFor();
  await clickCanvas(page);
  await press("ControlOrMeta+a", "ControlOrMeta+d");
  await settlesOn(() => selected(page), ["orders_2", "large_2", "sorted_2"]);
  assert.ok((await hops()).includes("large_2.rest > sorted_2"));
  await press("Delete", "ControlOrMeta+Shift+l");
  await settlesOn(stepNames, ["orders", "large", "sorted"]);
  await save();
  const { layout } = project.document(MAIN);
  assert.equal(layout.large.y, layout.orders.y);
});

test("the minimap shows every step", async (t) => {
  const { page, button } = await openDesigner(t, projectWith([ORDERS, LARGE]));
  await button("Minimap").click();
  await settlesOn(() => page.locator(".minimap-step").count(), 2);
});
