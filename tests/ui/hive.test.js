import assert from "node:assert/strict";
import { test } from "node:test";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith } from "./pipelines.js";

const LAKE = { name: "lake", type: "hive-output", from: "orders", table: "ods.orders", create: {} };

test("a table is created in one click from the edited DDL, and then found, described and mapped", async (t) => {
  const { page, project, button, previewRows, save, setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, { ...LAKE, partition: "dt=${bizdate}" }]),
  );
  await step("lake").click();
  await setting("table").getByText("A run will create it").waitFor();
  await setting("create/format").locator("select").selectOption("orc");
  const proposal = setting("create/ddl").locator(".proposal", { hasText: /stored as orc/i });
  const ddl = await proposal.textContent();
  await button("Edit a copy").click();
  await setting("create/ddl").getByRole("textbox").fill(ddl.replace("city", "town"));
  await button("Create table").click();
  await setting("create/ddl").getByText("Created ods.orders").waitFor();
  await setting("table").getByText("Exists · ORC · 4 columns").waitFor();
  await setting("table").getByText("Partitioned by dt").waitFor();
  await button("ods.orders").waitFor();
  await button("Create table").click();
  await setting("create/ddl").getByText("exists already").waitFor();

  // No field is called `town`, so the step cannot be planned, and the columns must come from the table.
  const mapping = setting("mapping");
  await settlesOn(() => mapping.locator("[data-column] code").allTextContents(), ["id", "town", "amount", "placed"]);
  await mapping.locator('[data-column="town"][data-state="missing"]').click();
  await mapping.getByLabel("Field for town").fill("city");
  await settlesOn(async () => (await previewRows()).map((row) => row[1]), ["上海", "Oslo", "北京", "Lima"]);

  await setting("table").getByRole("combobox").fill("ORD");
  await page.getByRole("option", { name: "ods.orders" }).click();
  await button("Copy the table's name").click();
  await settlesOn(() => page.evaluate(() => navigator.clipboard.readText()), "ods.orders");
  await save();
  assert.equal(project.document(MAIN).steps[1].mapping.town, "city");
});

test("each ticked environment gets its own table, unless one has it", async (t) => {
  const environments = { dev: { variables: { db: "dev" } }, prod: { variables: { db: "prod" } } };
  const { project, button, setting, step } = await openDesigner(t, {
    ...projectWith([ORDERS, { ...LAKE, table: "${db}.orders", create: { format: "iceberg" } }]),
    "samovar.yaml": { name: "shop", environments, "default-environment": "dev" },
  });
  const ddl = setting("create/ddl");
  await step("lake").click();
  assert.ok(await ddl.getByLabel("dev").isChecked());
  await button("Create table").click();
  await setting("table").getByText("Exists · Iceberg").waitFor();

  await ddl.getByLabel("prod").check();
  await button("Create table").click();
  await ddl.getByText(/^dev.*dev\.orders.*exists already/).waitFor();
  assert.ok(!project.has("warehouse/_catalog/prod.orders.json"));
  await ddl.getByLabel("dev").uncheck();
  await button("Create table").click();
  await ddl.getByText("Created prod.orders in prod").waitFor();
  assert.ok(project.has("warehouse/_catalog/prod.orders.json"));
});

test("the form shows the settings that bear on the table, and any that has a value", async (t) => {
  const { page, setting, step } = await openDesigner(t, projectWith([ORDERS, { ...LAKE, "post-sql": ["select 1"] }]));
  const shown = (...paths) => Promise.all(paths.map(async (at) => (await setting(at).count()) > 0));
  const choose = (at, value) => setting(at).locator("select").selectOption(value);
  const choices = (at) =>
    setting(at)
      .locator("select > option")
      .evaluateAll((all) => all.map(({ value }) => value));
  await step("lake").click();
  await settlesOn(() => shown("text", "pre-sql", "post-sql", "create/engine"), [false, false, true, false]);
  assert.deepEqual(await choices("compression"), ["", "snappy", "zstd", "gzip", "none"]);

  await choose("create/format", "text");
  await choose("compression", "bzip2");
  await setting("text").getByRole("checkbox").check();
  await choose("text/on-delimiter", "replace");
  await settlesOn(() => shown("text/delimiter-replacement", "text/line-break-replacement"), [true, false]);

  await choose("create/format", "orc");
  await settlesOn(() => choices("compression"), ["", "snappy", "zstd", "zlib", "bzip2", "none"]);
  await choose("compression", "");
  await setting("text").getByRole("checkbox").click();
  await settlesOn(() => shown("text"), [false]);
  assert.equal(await page.locator('[data-setting="compression"] select').inputValue(), "");
});

test("bad rows get Hadoop settings of their own", async (t) => {
  const { project, save, setting } = await openDesigner(t, projectWith([ORDERS], { dirty: {} }));
  await setting("dirty/hadoop").getByRole("checkbox").check();
  await setting("dirty/hadoop/user").getByRole("combobox").fill("etl");
  const properties = setting("dirty/hadoop/properties");
  await properties.getByRole("button", { name: "Add", exact: true }).click();
  await properties.getByLabel("Name").fill("dfs.replication");
  await properties.getByLabel("Value").fill("2");
  await save();
  assert.deepEqual(project.document(MAIN).dirty, { hadoop: { user: "etl", properties: { "dfs.replication": "2" } } });
});

test("the form offers the source's name, takes Hadoop's parameters as JSON, and adds a connection", async (t) => {
  const { page, project, button, paste, save, setting, step } = await openDesigner(
    t,
    projectWith([ORDERS, { name: "lake", type: "hive-output", from: "orders" }]),
  );
  await step("lake").click();
  await button("Use the source's name, orders").click();
  const parameters = setting("hadoop-parameters");
  await parameters.getByRole("button", { name: "Add" }).click();
  await paste(parameters.getByLabel("Name"), '{"dfs.replication": "2", "dfs.blocksize": "268435456"}');

  const { field, press, closes } = dialogOf(page);
  await button("Add a connection for this step").click();
  await field("Name").first().fill("cluster");
  assert.equal(await field("Kind").inputValue(), "hive");
  await field("URL").fill("thrift://127.0.0.1:9");
  await press("Save");
  await closes();
  await save();
  const { table, connection, "hadoop-parameters": pasted } = project.document(MAIN).steps[1];
  assert.deepEqual([table, connection], ["orders", "cluster"]);
  assert.deepEqual(pasted, { "dfs.replication": "2", "dfs.blocksize": "268435456" });
});
