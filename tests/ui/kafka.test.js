import assert from "node:assert/strict";
import { test } from "node:test";
import { withBrokers } from "./brokers.js";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { MAIN, ORDERS, projectWith, READ_ORDERS, shopWith } from "./pipelines.js";

const EVENTS = { name: "events", type: "kafka-input", connection: "bus", topics: "orders" };
const LAKE = { name: "lake", type: "hive-output", from: "events", table: "ods.orders", create: { format: "hudi" } };
const MESSAGES = [
  { id: 1, city: "上海" },
  { id: 2, city: "Oslo" },
];

function openWithBrokers(t, files) {
  return withBrokers(t, async ({ url, send }) => {
    await send("orders", ...MESSAGES);
    const connections = { ...files["samovar.yaml"]?.connections, bus: { url } };
    return openDesigner(t, { ...files, "samovar.yaml": { name: "shop", connections } });
  });
}

test("Kafka's fields build its URL, and a pasted URL fills them", async (t) => {
  const { page, button, paste } = await openDesigner(t, projectWith([]));
  const { field } = dialogOf(page);
  const values = (...labels) => Promise.all(labels.map((label) => field(label).inputValue()));
  const urlIs = (url) => settlesOn(() => values("URL"), [url]);
  await button("New connection").click();
  await field("Kind").selectOption("kafka");
  await field("Brokers").fill("a:9092, b:9092");
  await urlIs("kafka://a:9092,b:9092");
  assert.equal(await field("Password").count(), 0);
  await field("TLS").selectOption("on");
  await urlIs("kafka://a:9092,b:9092?security.protocol=ssl");
  await field("CA certificate file").fill("ca.pem");
  await field("Authentication").selectOption("SCRAM-SHA-256");
  await field("User").fill("etl");
  await urlIs("kafka://etl@a:9092,b:9092?ssl.ca.location=ca.pem&sasl.mechanism=SCRAM-SHA-256");
  await field("TLS").selectOption("off");
  await urlIs("kafka://etl@a:9092,b:9092?sasl.mechanism=SCRAM-SHA-256&security.protocol=sasl_plaintext");
  await field("Authentication").selectOption("");
  await urlIs("kafka://a:9092,b:9092");

  await field("URL").fill("");
  await paste(field("URL"), "kafka://etl:s3cret@a:9094,b:9094?client.id=shop");
  await urlIs("kafka://etl@a:9094,b:9094?client.id=shop");
  assert.deepEqual(await values("Authentication", "TLS", "Password"), ["PLAIN", "on", "s3cret"]);
  await field("User").fill("");
  await urlIs("kafka://a:9094,b:9094?client.id=shop&sasl.mechanism=PLAIN");

  await field("URL").fill("");
  await paste(field("URL"), "kafka://a:9092?sasl.mechanism=GSSAPI&sasl.kerberos.principal=etl@EXAMPLE.COM");
  await settlesOn(
    () => values("Brokers", "Authentication", "Login principal"),
    ["a:9092", "GSSAPI", "etl@EXAMPLE.COM"],
  );
});

test("a Kafka connection is tested and saved, and its topics are listed, shown and dragged", async (t) => {
  const designer = await withBrokers(t, () => openDesigner(t, projectWith([])));
  const { page, project, servers, url, button, drag, previewRows, save, send, step } = designer;
  await send("shop.orders", ...MESSAGES);
  const { field, press, says, closes } = dialogOf(page);
  await button("New connection").click();
  await field("Name").fill("bus");
  await field("Kind").selectOption("kafka");
  await field("Brokers").fill(servers);
  await press("Test");
  await says("Connected to");
  await press("Save");
  await closes();
  assert.deepEqual(project.document("samovar.yaml").connections, { bus: { url } });

  await button("bus").click();
  await button("shop.orders").click();
  await settlesOn(async () => (await previewRows()).map(([value]) => JSON.parse(value)), MESSAGES);
  assert.equal(await button("Columns of shop.orders").count(), 0);
  await drag(button("shop.orders"), page.locator(".canvas"), { x: 120, y: 80 });
  await step("shop_orders").waitFor();
  await settlesOn(previewRows, [
    ["1", "上海"],
    ["2", "Oslo"],
  ]);
  await button("shop.orders").hover();
  await button("Add a Kafka output").click();
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { name: "shop_orders", type: "kafka-input", connection: "bus", topics: "shop.orders" },
    { name: "shop_orders_2", type: "kafka-output", from: "shop_orders", connection: "bus", topic: "shop.orders" },
  ]);
});

test("only Kafka steps offer Kafka and its topics, and they show the settings of their format", async (t) => {
  const out = { name: "out", type: "kafka-output", from: "events", connection: "bus", topic: "refunds" };
  const { page, send, setting, step } = await openWithBrokers(t, shopWith([READ_ORDERS, EVENTS, out]));
  await send("refunds", ...MESSAGES);
  const offers = (values) =>
    settlesOn(() => page.locator(".suggestions [role=option] > span").allTextContents(), values);
  const shown = (...paths) => Promise.all(paths.map(async (at) => (await setting(at).count()) > 0));
  for (const [name, connection] of Object.entries({ orders: "shop", events: "bus" })) {
    await step(name).click();
    await setting("connection").getByRole("combobox").click();
    await offers([connection]);
    await page.keyboard.press("Escape");
  }
  await setting("topics").getByRole("combobox").fill("orders, ");
  await offers(["orders, refunds"]);
  await page.getByRole("option", { name: "orders, refunds" }).click();

  await settlesOn(() => shown("paths", "other-fields", "delimiter", "min-sync-seconds"), [true, true, false, false]);
  await setting("format").locator("select").selectOption("csv");
  await setting("continuous").getByRole("checkbox").check();
  await settlesOn(() => shown("paths", "other-fields", "delimiter", "min-sync-seconds"), [false, false, true, true]);
  await step("out").click();
  await settlesOn(() => shown("paths", "delimiter", "value-field"), [true, false, false]);
  await setting("format").locator("select").selectOption("raw");
  await settlesOn(() => shown("paths", "delimiter", "value-field"), [false, false, true]);
});

test("a stream shows its lag and its offsets, stops, and goes on from offsets that are set", async (t) => {
  const stream = { ...EVENTS, continuous: true, "min-sync-seconds": 0.2 };
  const { page, button, runEnds, send, step } = await openWithBrokers(t, projectWith([stream, LAKE]));
  const offsets = page.getByLabel("Watermark of events");
  const metric = (name, key) => page.locator(`.metrics [data-step="${name}"] [data-metric="${key}"]`).textContent();
  const committed = (end) => settlesOn(async () => (await offsets.inputValue()).split(",")[1], `0:${end}`);
  await page.locator(".run-button").click();
  await committed(2);
  await send("orders", { id: 3, city: "Lima" });
  await committed(3);
  await step("events").getByText("lag 0").waitFor();
  await step("lake").getByText("3 rows").waitFor();
  assert.deepEqual([await metric("events", "lag"), await metric("lake", "lag")], ["0", ""]);
  assert.equal(await page.getByRole("progressbar").count(), 0);
  await button("Stop").click();
  await runEnds("cancelled");
  assert.equal(await page.locator(".outcome .changed, .problem-list").count(), 0);

  await offsets.fill("orders,0:2");
  await button("Set").click();
  await page.locator('.watermark button[type="submit"]:disabled').waitFor();
  await page.locator(".run-button").click();
  await committed(3);
  await step("lake").getByText("1 row").waitFor();
  await button("Stop").click();
  await runEnds("cancelled");
});

test("a malformed message is placed by its partition and offset", async (t) => {
  const events = { ...EVENTS, fields: { id: "bigint" } };
  const out = { name: "out", type: "json-output", from: "events", path: "out.json" };
  const { page, runEnds, send, step } = await openWithBrokers(t, projectWith([events, out]));
  await send("orders", "{broken");
  await page.locator(".run-button").click();
  await runEnds("failed");
  await page.locator(".problem-place", { hasText: "orders-0 · offset 2" }).first().waitFor();
  await step("events").getByText("1 bad").click();
  await settlesOn(() => page.locator(".reasons tbody th").allTextContents(), ["offset 2 · orders-0"]);
});

test("a dropped JSON file becomes a JSON input", async (t) => {
  const lines = MESSAGES.map((message) => JSON.stringify(message)).join("\n");
  const { page, drag, previewFields, step } = await openDesigner(t, {
    ...projectWith([ORDERS]),
    "events.jsonl": lines,
  });
  await drag(page.locator('[data-file="events.jsonl"]'), page.locator(".canvas"), { x: 120, y: 60 });
  await step("events").getByText("JSON input").waitFor();
  await settlesOn(previewFields, ["id", "city"]);
});
