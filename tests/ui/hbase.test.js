// HBase needs Java, which only the cluster suite has. Here its address is a port that the test holds, and drops.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { MAIN, projectWith } from "./pipelines.js";
import { offeredBy, pick } from "./tasks.js";

async function deadServer(t) {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("HBase's fields build its URL, a pasted URL fills them, and a test says what failed", async (t) => {
  const server = await deadServer(t);
  const { page, project, button, paste } = await openDesigner(t, projectWith([]));
  const { field, press, closes } = dialogOf(page);
  const values = (...labels) => Promise.all(labels.map((label) => field(label).inputValue()));
  await button("New connection").click();
  await field("Name").fill("wide");
  await field("Kind").selectOption("hbase");
  await field("ZooKeeper servers").fill("a:2181, b:2181");
  await field("ZooKeeper node").fill("hbase-unsecure");
  await field("User").fill("etl");
  await field("Staging folder").fill("hdfs://nn:8020/tmp");
  await settlesOn(() => values("URL"), ["hbase://etl@a:2181,b:2181/hbase-unsecure?staging=hdfs://nn:8020/tmp"]);
  assert.equal(await field("Password").count(), 0);

  const url = `hbase://ops@${server}/hbase?staging=loads`;
  await field("URL").fill("");
  await paste(field("URL"), url);
  const parts = ["Kind", "User", "ZooKeeper servers", "ZooKeeper node", "Staging folder"];
  await settlesOn(() => values(...parts), ["hbase", "ops", server, "/hbase", "loads"]);
  await page.getByText("Hadoop and storage").click();
  await field("Hadoop user").fill("hdfs");
  await press("Test");
  await page.locator(".connection-status .error").getByText(server).waitFor();
  await press("Save");
  await closes();
  assert.deepEqual(project.document("samovar.yaml").connections, { wide: { url, hadoop: { user: "hdfs" } } });
});

test("an HBase table becomes an HBase step, which offers only HBase's connections", async (t) => {
  const url = `hbase://${await deadServer(t)}`;
  const connections = {
    wide: { url: "${hbase_url}" },
    kept: { url, "read-only": true },
    shop: { url: "sqlite:shop.db" },
  };
  const files = { ...projectWith([]), "samovar.yaml": { name: "shop", variables: { hbase_url: url }, connections } };
  const { page, project, drag, save, setting } = await openDesigner(t, files);
  const tables = ["ods:users", "orders"].map((name) => ({ schema: "", name, reference: name }));
  await page.route("**/api/tables", (route) => route.fulfill({ json: tables }));
  const connection = (name) => page.locator(`[data-connection="${name}"] .side-item`);
  const users = page.locator('[data-table="ods:users"]');
  const tools = () => users.locator(".tree-tool").evaluateAll((all) => all.map((each) => each.ariaLabel));

  await connection("kept").click();
  await settlesOn(tools, ["Add an HBase input"]);
  await connection("kept").click();
  await connection("wide").click();
  await settlesOn(tools, ["Add an HBase input", "Add an HBase output"]);
  await drag(users.locator(".side-item"), page.locator(".canvas"));
  await settlesOn(() => offeredBy(setting("connection").getByRole("combobox")), ["kept", "wide"]);
  await page.keyboard.press("Escape");
  await users.hover();
  await users.getByRole("button", { name: "Add an HBase output" }).click();
  await setting("row-key").waitFor();
  await pick(setting("table").getByRole("combobox"), "orders");
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { name: "ods_users", type: "hbase-input", connection: "wide", table: "ods:users" },
    { name: "ods_users_2", type: "hbase-output", from: "ods_users", connection: "wide", table: "orders" },
  ]);
});
