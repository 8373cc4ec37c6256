import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesigner, settlesOn } from "./designer.js";
import { MAIN, projectWith } from "./pipelines.js";
import { offeredBy, pick, tasksWith } from "./tasks.js";
import { FLOW, log } from "./workflows.js";

const TASKS = [
  "SQL_AGGREGATE_QUERY",
  "Column_Max_Value_Calc",
  "HBaseBulkLoad",
  "HBaseStatistic",
  "STDB_EXPORT_DATALOAD",
];
const IMPORT = { loadtype: "import", table: "warehouse.cities", converter: "cities.conf", files: "cities.csv" };

test("each task is found by its original name, in Chinese too, and has an icon of its own", async (t) => {
  const { page, step } = await openDesigner(t, tasksWith([]), { locale: "zh-CN" });
  const icons = new Set();
  for (const name of TASKS) {
    await page.locator(".canvas").click({ position: { x: 20, y: 20 } });
    await page.keyboard.press("/");
    await page.keyboard.type(name.toLowerCase());
    await page.keyboard.press("Enter");
    icons.add(await step(name).locator(".step-icon svg").getAttribute("class"));
    assert.match(await page.locator(".inspector-header h2").textContent(), /\p{Script=Han}/u);
  }
  assert.equal(icons.size, TASKS.length);
});

test("the spatial task shows the settings of its direction, and offers the imported table's attributes", async (t) => {
  const type = "STDB_EXPORT_DATALOAD";
  const actions = [{ name: "load", type, ...IMPORT }];
  const { page, project, button, drop, runEnds, save, setting, step } = await openDesigner(t, tasksWith(actions));
  const box = (at) => setting(at).getByRole("combobox");
  const shown = () => Promise.all(["converter", "cql"].map((at) => setting(at).count()));
  await step("load").click();
  await settlesOn(shown, [1, 0]);
  await button("Run").click();
  await runEnds("done");

  await drop(type, 500, 80);
  await settlesOn(shown, [0, 0]);
  await box("loadtype").selectOption("export");
  await settlesOn(shown, [0, 1]);
  await settlesOn(() => offeredBy(box("table")), ["warehouse.cities", "shop."]);
  await pick(box("table"), "warehouse.cities");
  await pick(box("sortby"), "adcode");
  await pick(box("attributes"), "name");
  await box("attributes").pressSequentially(",");
  await pick(box("attributes"), "name,geom");
  await box("output").fill("out");
  await box("filename").fill("cities");

  await setting("cql").getByRole("textbox").pressSequentially("BBO");
  await page.getByRole("option", { name: /^BBOX\s*\(geom, west/ }).click();
  await page.keyboard.type("(geo");
  await page.getByRole("option", { name: /^geom\s*binary/ }).click();
  await page.keyboard.type(", 116, 39.5, 117");
  await setting("cql").locator(".problem-note.error").waitFor();
  await page.keyboard.type(", 40)");
  await setting("cql").locator(".problem-note.error").waitFor({ state: "detached" });
  await save();
  assert.equal(project.document(FLOW).actions[1].cql, "BBOX(geom, 116, 39.5, 117, 40)");
  await button("Run").click();
  await settlesOn(() => project.text("out/cities.csv").trim().split(/\r?\n/).slice(1), ["北京,POINT (116.41 39.9)"]);
});

test("a task's table is picked after its connection, and then its column", async (t) => {
  const actions = [
    {
      name: "lake",
      type: "HudiIngestionOfflineJob",
      tableName: "warehouse.ods.cities",
      srcDataDir: "cities.csv",
      opType: "INSERT",
      hudiConfig: "hoodie.datasource.write.recordkey.field=adcode",
    },
    {
      name: "note",
      type: "Column_Max_Value_Calc",
      after: "lake",
      filePath: "max.json",
      tableName: "shop.daily",
      columnName: "highest",
    },
  ];
  const others = { files: { url: "hdfs://127.0.0.1:9" }, wide: { url: "hbase://127.0.0.1:9" } };
  const { button, runEnds, setting, step } = await openDesigner(t, tasksWith(actions, others));
  const box = (at) => setting(at).getByRole("combobox");
  await button("Run").click();
  await runEnds("done");
  await step("note").click();
  await box("tableName").fill("");
  await settlesOn(() => offeredBy(box("tableName")), ["warehouse.ods.cities", "shop."]);
  await pick(box("tableName"), "shop.");
  await pick(box("tableName"), "shop.readings");
  await settlesOn(() => offeredBy(box("columnName")), ["station", "tm", "level"]);
  await pick(box("tableName"), "warehouse.ods.cities");
  await pick(box("columnName"), "longitude");
  assert.equal(await box("columnName").inputValue(), "longitude");
});

test("a setting that names an action follows its rename, its undo and a copy of both", async (t) => {
  const load = { name: "load", type: "HBaseBulkLoad", after: "make", rowKey: "id", family: "make" };
  const { page, project, button, save, setting, step } = await openDesigner(t, tasksWith([log("make"), load]));
  const upstream = setting("upstream").getByRole("combobox");
  const saved = () =>
    project.document(FLOW).actions.flatMap((each) => (each.upstream ? [[each.upstream, each.family]] : []));
  await step("load").click();
  assert.deepEqual(await offeredBy(upstream), ["make"]);
  await pick(upstream, "make");

  await step("make").click();
  await page.locator(".step-identity").getByLabel("Name").fill("export");
  await page.keyboard.press("Enter");
  await save();
  assert.deepEqual(saved(), [["export", "make"]]);
  await button("Undo").click();
  await step("make").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+d");
  await save();
  assert.deepEqual(saved(), [
    ["make", "make"],
    ["make_2", "make"],
  ]);
});

test("a mask's rule is chosen for each field", async (t) => {
  const people = {
    name: "people",
    type: "rows",
    fields: { name: "string", phone: "string" },
    rows: [["示例甲", "13800000001"]],
  };
  const steps = [people, { name: "masked", type: "mask", from: "people" }];
  const { project, previewRows, save, setting, step } = await openDesigner(t, projectWith(steps));
  await step("masked").click();
  await pick(setting("fields").getByLabel("Field", { exact: true }), "phone");
  await setting("fields").locator("select").selectOption({ label: "Phone" });
  await settlesOn(previewRows, [["示例甲", "138****0001"]]);
  await save();
  assert.deepEqual(project.document(MAIN).steps[1].fields, { phone: "phone" });
});
