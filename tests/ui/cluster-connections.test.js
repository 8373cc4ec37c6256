// No cluster runs here, so nothing may connect: these tests edit connections and see where they are offered.

import assert from "node:assert/strict";
import { test } from "node:test";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { ORDERS, projectWith } from "./pipelines.js";

const CONNECTIONS = {
  bucket: {
    url: "s3a://lake/raw",
    hadoop: {
      user: "etl",
      "secret-key-env": "LAKE_SECRET",
      properties: { "fs.s3a.endpoint": "http://127.0.0.1:9", "fs.s3a.path.style.access": "false" },
    },
  },
  files: { url: "hdfs://127.0.0.1:9", hadoop: { user: "etl", principal: "etl@EXAMPLE.COM" } },
  hive: {
    url: "jdbc:hive2://127.0.0.1:9/ods;principal=hive/_HOST@EXAMPLE.COM;retries=3?tez.queue.name=etl#day=1",
    "password-env": "HIVE_PASSWORD",
    metastore: "thrift://127.0.0.1:9",
    spark: "jdbc:hive2://127.0.0.1:9",
    "time-zone": "Asia/Shanghai",
    hadoop: { user: "etl", properties: { "dfs.replication": "2" } },
  },
  shop: { url: "sqlite:shop.db" },
  varying: { url: "${lake}", "time-zone": "Asia/Shanghai", hadoop: { user: "etl" } },
};

const PROJECT = {
  name: "shop",
  connections: CONNECTIONS,
  environments: { dev: { variables: { lake: "thrift://127.0.0.1:9" } } },
  "default-environment": "dev",
};

test("Hive's fields build its URL, and a pasted URL fills them", async (t) => {
  const { page, button, paste } = await openDesigner(t, projectWith([]));
  const { field } = dialogOf(page);
  const values = (...labels) => Promise.all(labels.map((label) => field(label).inputValue()));
  const urlIs = (url) => settlesOn(() => values("URL"), [url]);
  await button("New connection").click();
  await field("Kind").selectOption("hive");
  await field("Database").fill("ods");
  await field("User").fill("etl");
  await urlIs("jdbc:hive2://localhost:10000/ods;user=etl");
  await field("Authentication").selectOption("noSasl");
  await field("Transport").selectOption("http");
  await field("TLS").selectOption("on");
  await field("CA certificate file").fill("certs/ca.pem");
  await urlIs(
    "jdbc:hive2://localhost:10000/ods;user=etl;auth=noSasl;transportMode=http;httpPath=cliservice;ssl=true;sslTrustStore=certs/ca.pem",
  );
  assert.equal(await field("Password").count(), 0);

  await field("URL").fill("jdbc:hive2://localhost:10000");
  await field("Connect through").selectOption("zookeeper");
  await field("Servers").fill("a:2181,b:2181");
  await field("Authentication").selectOption("kerberos");
  await field("Server principal").fill("hive/_HOST@CORP");
  await urlIs(
    "jdbc:hive2://a:2181,b:2181/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=hiveserver2;principal=hive/_HOST@CORP",
  );
  await field("Connect through").selectOption("metastore");
  await urlIs("thrift://a:9083;principal=hive/_HOST@CORP");

  // prettier-ignore
  const cases = [
    ["jdbc:hive2://hs2:10000/ods;principal=hive/_HOST@CORP", undefined, { Port: "10000", "Server principal": "hive/_HOST@CORP" }],
    ["thrift://a:9083,thrift://b:9083", undefined, { "Connect through": "metastore", Servers: "a:9083,b:9083" }],
    ["jdbc:hive2://hs2:1/ods;user=etl;password=p@s#s?x=1", "jdbc:hive2://hs2:1/ods;user=etl?x=1", { User: "etl", Password: "p@s#s" }],
    ["jdbc:hive2://hs2/;password=open;ssl=true", "jdbc:hive2://hs2/;ssl=true", { Host: "hs2", Password: "open", TLS: "on" }],
  ];
  for (const [pasted, url, fields] of cases) {
    await field("URL").selectText();
    await paste(field("URL"), pasted);
    await settlesOn(
      () => values("URL", "Kind", ...Object.keys(fields)),
      [url ?? pasted, "hive", ...Object.values(fields)],
    );
  }
});

test("an edit keeps all that it does not touch, and S3's fields are Hadoop's properties", async (t) => {
  const { page, project, button } = await openDesigner(t, { ...projectWith([]), "samovar.yaml": PROJECT });
  const { field, press, closes } = dialogOf(page);
  async function edit(name, fields = {}) {
    await page.locator(`[data-connection="${name}"]`).getByLabel("Edit connection").press("Enter");
    for (const [label, value] of Object.entries(fields)) await field(label).fill(value);
    await press("Save");
    await closes();
    return project.document("samovar.yaml").connections;
  }
  for (const name of Object.keys(CONNECTIONS)) assert.deepEqual(await edit(name), CONNECTIONS);

  const { hive, bucket } = CONNECTIONS;
  const withoutSpark = Object.fromEntries(Object.entries(hive).filter(([key]) => key !== "spark"));
  assert.deepEqual((await edit("hive", { Database: "dw", "Spark Thrift Server": "" })).hive, {
    ...withoutSpark,
    url: hive.url.replace("/ods", "/dw"),
  });
  assert.deepEqual((await edit("bucket", { Bucket: "pond", Region: "cn-north-1", "Access key": "AKIA1" })).bucket, {
    url: "s3a://pond/raw",
    hadoop: {
      ...bucket.hadoop,
      properties: { ...bucket.hadoop.properties, "fs.s3a.endpoint.region": "cn-north-1", "fs.s3a.access.key": "AKIA1" },
    },
  });

  // A store has no tables to list.
  await button("files").click();
  assert.equal(await field("NameNode or nameservice").inputValue(), "127.0.0.1:9");
});

test("each picker offers the connections that its step can use", async (t) => {
  const steps = [ORDERS, { name: "lake", type: "hive-input" }, { name: "read", type: "table-input" }];
  const { page, button, setting, step } = await openDesigner(t, {
    ...projectWith(steps),
    "samovar.yaml": PROJECT,
    "night.hql": "select 1",
    "night.workflow.yaml": { version: 1, actions: [{ name: "script", type: "sql" }] },
  });
  async function offers(name, at, expected) {
    await step(name).click();
    await setting(at).getByRole("combobox").click();
    await settlesOn(() => page.locator(".suggestions span").allTextContents(), expected);
    await page.keyboard.press("Escape");
  }
  await offers("lake", "connection", ["hive", "varying"]);
  await offers("read", "connection", ["shop"]);
  await button("night").click();
  await offers("script", "connection", ["hive", "shop", "varying"]);
  await offers("script", "file", ["night.hql", "orders.csv"]);
});
