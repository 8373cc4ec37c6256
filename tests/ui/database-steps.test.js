import assert from "node:assert/strict";
import { test } from "node:test";
import { sqlite } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, READ_ORDERS, shopWith } from "./pipelines.js";

const LOAD = { name: "load", type: "table-output", from: "orders", connection: "shop" };

test("a step offers connections, then tables, then columns, also through parameters", async (t) => {
  const { page, project, previewRows, save, setting, step } = await openDesigner(
    t,
    shopWith([{ name: "orders", type: "table-input" }], { parameters: { source: { default: "sqlite:shop.db" } } }),
  );
  const offers = async (at, expected) => {
    await setting(at).getByRole("combobox").click();
    await settlesOn(() => page.locator(".suggestions span").allTextContents(), expected);
  };
  const pick = (name) => page.locator(".suggestions").getByText(name, { exact: true }).click();
  await step("orders").click();
  await offers("connection", ["shop"]);
  await pick("shop");
  await offers("table", ["orders"]);
  await pick("orders");
  await settlesOn(async () => (await previewRows()).length, 3);

  await setting("connection").getByRole("combobox").fill("${source}");
  await setting("incremental").getByRole("checkbox").check();
  await offers("incremental/column", ["id", "city", "amount"]);
  await page.getByRole("option", { name: /^id.*primary key/ }).waitFor();
  await pick("id");
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { ...READ_ORDERS, connection: "${source}", incremental: { column: "id" } },
  ]);
});

test("a table is created from the proposed DDL, as edited", async (t) => {
  const { project, button, runEnds, setting, step } = await openDesigner(
    t,
    shopWith([READ_ORDERS, { ...LOAD, table: "copies" }]),
  );
  await step("load").click();
  await setting("create").getByRole("checkbox").first().check();
  const proposal = await setting("create/ddl").locator(".proposal").textContent();
  assert.match(proposal, /create table.*copies.*city/is);
  await button("Edit a copy").click();
  const editor = setting("create/ddl").getByRole("textbox");
  assert.equal(await editor.innerText(), proposal);

  // An editor that is cleared stays under the caret.
  await editor.press("ControlOrMeta+a");
  await editor.press("Delete");
  await editor.fill(proposal.replace(/\)[^)]*$/, ", origin text default 'shop')"));
  await button("Run").click();
  await runEnds("done");
  assert.deepEqual(sqlite(project.root, "shop.db", "select city, origin from copies where id = 2"), [["Oslo", "shop"]]);
});
