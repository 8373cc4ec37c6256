import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { projectWith } from "./pipelines.js";
import { CITY_FILES, offeredBy, pick } from "./tasks.js";

const CITIES = { name: "cities", type: "converter-input", path: "cities.csv", converter: "cities.conf" };
/** POINT (1 2), with the most significant byte first. */
const BIG_ENDIAN = "00000000013ff00000000000004000000000000000";

const mapped = (page) => () => page.locator(".geometry-map [data-row] > title").allTextContents();

test("WKB is shown in words and on a map, whose shapes lead to their rows", async (t) => {
  const steps = [CITIES, { name: "store", type: "spatial-output", from: "cities", table: "cities" }];
  const designer = await openDesigner(t, { ...projectWith(steps), ...CITY_FILES });
  const { page, button, drag, previewRows, runEnds, setting, step } = designer;
  const shape = (row) => page.locator(`.geometry-map [data-row="${row}"]`);
  await step("cities").click();
  await settlesOn(async () => (await previewRows())[0], ["110000", "110000", "北京", "POINT (116.41 39.9)"]);
  const count = CITY_FILES["cities.csv"].trim().split("\n").length - 1;
  assert.equal((await mapped(page)()).length, count);
  const [beijing, tianjin] = await Promise.all([1, 2].map((row) => shape(row).boundingBox()));
  assert.ok(tianjin.x > beijing.x && tianjin.y > beijing.y, "Tianjin is south-east of Beijing");
  await page.locator(".geometry-map .land").waitFor();
  assert.equal(await page.locator(".geometry-map .scale").textContent(), "500 km");
  await shape(2).click();
  await page.locator(".data-grid tr[data-marked]").getByText("天津").waitFor();

  await button("Hide the map").click();
  await settlesOn(mapped(page), []);
  await button("Show the map").click();
  await page.locator(".data-grid").getByRole("button", { name: "geom" }).click();
  await page.locator(".column-profile").getByText("North-east").waitFor();
  assert.deepEqual(await page.locator(".column-profile ol > li > span").allTextContents(), ["Point"]);
  await page.keyboard.press("Escape");

  await step("store").click();
  await setting("geometries").getByRole("button", { name: "Add", exact: true }).click();
  await pick(setting("geometries").getByLabel("Field", { exact: true }), "geom");
  await setting("geometries").locator("select").selectOption("Point");
  await button("Run").click();
  await runEnds("done");
  const table = page.getByRole("region", { name: "Warehouse" }).getByRole("button", { name: "cities" });
  await table.click();
  await settlesOn(async () => (await mapped(page)()).length, count);
  await drag(table, page.locator(".canvas"), { x: 150, y: 60 });
  await settlesOn(() => offeredBy(setting("table").getByRole("combobox")), ["cities"]);
  await page.keyboard.press("Escape");
  await setting("cql").getByRole("textbox").fill("name = '天津'");
  await page.getByRole("tab", { name: "Preview" }).click();
  await settlesOn(mapped(page), ["Row 1: POINT (117.2 39.08)"]);
});

test("PostGIS's hex text is read for every kind of geometry", async (t) => {
  const shapes = {
    "SRID=4326;POINT Z (116 39 50)": "POINT (116 39)",
    "LINESTRING M (116 39 1, 117 40 2, 118 39 3)": "LINESTRING (3 points)",
    "POLYGON ((110 30, 114 30, 114 34, 110 34, 110 30), (111 31, 112 31, 112 32, 111 31))": "POLYGON (7 points)",
    "MULTIPOINT (110 35, 111 36)": "MULTIPOINT (2 points)",
    "MULTILINESTRING ((110 37, 111 38), (112 37, 113 38))": "MULTILINESTRING (4 points)",
    "SRID=4490;MULTIPOLYGON (((115 30, 116 30, 116 31, 115 30)))": "MULTIPOLYGON (3 points)",
    "GEOMETRYCOLLECTION (POINT (119 33), LINESTRING (119 34, 120 35))": "GEOMETRYCOLLECTION (3 points)",
    "POINT EMPTY": "POINT EMPTY",
  };
  const values = [...Object.keys(shapes).map((wkt) => `('${wkt}')`), "(null)"];
  const { port, user, password } = await startServer(
    t,
    "postgresql",
    "create extension postgis",
    "create table shapes (geom geometry)",
    `insert into shapes values ${values.join()}`,
  );
  const connections = { gis: { url: `postgresql://${user}@127.0.0.1:${port}/test`, "password-env": "GIS" } };
  const steps = [
    { name: "text", type: "table-input", connection: "gis", table: "shapes" },
    { name: "iso", type: "table-input", connection: "gis", sql: "select st_asbinary(geom, 'XDR') as geom from shapes" },
    { name: "features", type: "spatial-input", connection: "gis" },
  ];
  const files = { ...projectWith(steps), "samovar.yaml": { name: "shop", connections } };
  const { page, previewRows, setting, step } = await openDesigner(t, files, { env: { GIS: password } });
  for (const [name, type] of [
    ["text", "string"],
    ["iso", "binary"],
  ]) {
    await step(name).click();
    await page.locator(".data-grid .field-type").getByText(type).waitFor();
    await settlesOn(async () => (await previewRows()).flat(), [...Object.values(shapes), null]);
    assert.equal((await mapped(page)()).length, 7);
  }
  await step("features").click();
  await settlesOn(async () => (await offeredBy(setting("table").getByRole("combobox"))).includes("shapes"), true);
});

test("what only looks like a geometry stays as it is", async (t) => {
  const cut = BIG_ENDIAN.slice(0, -2);
  const endless = "0102000000ffffffff0000";
  const empty = "000000000200000000";
  const fields = { shape: "string", cut: "string", endless: "string", number: "string" };
  const rows = [BIG_ENDIAN, BIG_ENDIAN, "<b>none</b>"].map((shape) => [shape, cut, endless, empty]);
  const { page, previewRows, step } = await openDesigner(
    t,
    projectWith([{ name: "rows", type: "rows", fields, rows }]),
  );
  await step("rows").click();
  await settlesOn(
    previewRows,
    ["POINT (1 2)", "POINT (1 2)", "<b>none</b>"].map((shape) => [shape, cut, endless, empty]),
  );
  await settlesOn(mapped(page), ["Row 1: POINT (1 2)", "Row 2: POINT (1 2)"]);
});
