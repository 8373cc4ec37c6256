import assert from "node:assert/strict";
import { test } from "node:test";
import { ORDERS_TABLE, sqlite, sqliteFile, startServer } from "./databases.js";
import { dialogOf, openDesigner, settlesOn } from "./designer.js";
import { MAIN, projectWith, READ_ORDERS, shopWith } from "./pipelines.js";

test("a new connection is tested and browsed, and one of its tables becomes a step", async (t) => {
  const { page, project, button, previewRows, save } = await openDesigner(t, {
    ...projectWith([]),
    "shop.db": sqliteFile(
      ...ORDERS_TABLE,
      'create table "order lines" (n integer)',
      'insert into "order lines" values (7)',
    ),
  });
  const { field, press, says, closes } = dialogOf(page);
  await button("New connection").click();
  await field("Name").fill("shop");
  await field("Kind").selectOption("sqlite");
  await field("File").fill("absent.db");
  await press("Test");
  await says(/absent\.db/);
  assert.ok(!project.has("absent.db"), "a test must not create the file");
  await field("File").fill("shop.db");
  await press("Test");
  await says(/Connected to SQLite/);
  await press("Save");
  await closes();
  assert.deepEqual(project.document("samovar.yaml").connections, { shop: { url: "sqlite:shop.db" } });

  await button("shop").click();
  await button("Columns of orders").click();
  await settlesOn(() => page.locator("[data-column] span").allTextContents(), ["id", "city", "amount"]);
  await page.locator('[data-column="id"]').getByRole("img", { name: "primary key" }).waitFor();
  await button("order lines").click();
  await settlesOn(previewRows, [["7"]]);

  const orders = page.locator('[data-table="orders"]');
  await orders.hover();
  await orders.getByRole("button", { name: "Add a Table input" }).click();
  await settlesOn(async () => (await previewRows()).map((row) => row[1]), ["上海", "Oslo", "北京"]);
  await save();
  assert.deepEqual(project.document(MAIN).steps, [
    { name: "orders", type: "table-input", connection: "shop", table: "orders" },
  ]);
});

test("a connection is renamed and deleted, and never replaces another", async (t) => {
  const connections = { shop: { url: "sqlite:shop.db" }, spare: { url: "sqlite:spare.db" } };
  const { page, project, button } = await openDesigner(t, { ...shopWith([]), "samovar.yaml": { connections } });
  const { field, press, closes } = dialogOf(page);
  const edit = (name) => page.locator(`[data-connection="${name}"]`).getByLabel("Edit connection").press("Enter");
  await edit("spare");
  await field("Name").fill("SHOP");
  await page.getByText("Another connection has this name.").waitFor();
  assert.ok(await page.getByRole("dialog").getByRole("button", { name: "Save" }).isDisabled());
  await field("Name").fill("archive");
  await press("Save");
  await closes();
  assert.deepEqual(project.document("samovar.yaml").connections, {
    shop: connections.shop,
    archive: connections.spare,
  });

  await button("archive").click();
  await page
    .locator(".tree-failure")
    .getByText(/spare\.db/)
    .waitFor();
  await edit("archive");
  await press("Delete");
  await page.getByText("Delete the connection archive?").waitFor();
  await press("Delete");
  await closes();
  assert.deepEqual(project.document("samovar.yaml").connections, { shop: connections.shop });
});

test("among 5,000 tables any can be reached by scrolling or by the filter", async (t) => {
  const names = Array.from({ length: 5000 }, (_, index) => `t${String(index).padStart(4, "0")}`);
  const { page, project, button, previewRows } = await openDesigner(t, {
    ...shopWith([]),
    "shop.db": sqliteFile("begin", ...names.map((name) => `create table ${name} (n)`), "insert into t3141 values (59)"),
  });
  await button("shop").click();
  await button("t0000").waitFor();
  assert.ok((await page.locator("[data-table]").count()) < 100, "only the rows in view are drawn");
  await page.locator(".project-tree").evaluate((tree) => tree.scrollTo(0, tree.scrollHeight));
  await button("t4999").waitFor();

  await page.getByLabel("Filter tables").fill("3141");
  await settlesOn(() => page.locator("[data-table]").allTextContents(), ["t3141"]);
  await button("t3141").click();
  await settlesOn(previewRows, [["59"]]);

  sqlite(project.root, "shop.db", "create table t3141_new (n)");
  await button("Reload tables").click();
  await settlesOn(() => page.locator("[data-table]").allTextContents(), ["t3141", "t3141_new"]);
});

test("a pasted URL fills the fields, and its password leaves it", async (t) => {
  const { page, button, paste } = await openDesigner(t, projectWith([]));
  const { field } = dialogOf(page);
  const values = (...labels) => Promise.all(labels.map((label) => field(label).inputValue()));
  await button("New connection").click();
  // prettier-ignore
  const cases = [
    ["mysql://etl:p%40ss@localhost:3307/shop", "mysql://etl@localhost:3307/shop", "p@ss", "mysql", "etl"],
    ["postgres://etl:a@b/#c?@[::1]/shop", "postgres://etl@[::1]/shop", "a@b/#c?", "postgresql", "etl"],
    ["jdbc:mariadb://localhost:3306/shop?password=a%26b&user=me@site", "jdbc:mariadb://localhost:3306/shop?user=me@site", "a&b", "mysql", "me@site"],
    ["jdbc:oracle:thin:etl/tiger@//localhost:1521/shop", "jdbc:oracle:thin:etl@//localhost:1521/shop", "tiger", "oracle", "etl"],
    ["jdbc:sqlserver://localhost:1433;databaseName=shop;password={a;b};user=etl", "jdbc:sqlserver://localhost:1433;databaseName=shop;user=etl", "a;b", "sqlserver", "etl"],
    ["odbc:DSN=shop;PWD=open;UID=etl", "odbc:DSN=shop;UID=etl", "open", "other"],
  ];
  for (const [pasted, url, password, kind, user] of cases) {
    await field("URL").selectText();
    await paste(field("URL"), pasted);
    await settlesOn(() => values("URL", "Password", "Kind"), [url, password, kind]);
    if (user) assert.equal(await field("User").inputValue(), user);
  }

  await field("URL").fill("jdbc:mysql://${host}:3306/shop?useSSL=false&charset=utf8mb4");
  await field("User").fill("me@site");
  await field("TLS").selectOption({ label: "Required" });
  assert.deepEqual(await values("URL"), ["mysql://me%40site@${host}:3306/shop?charset=utf8mb4&sslmode=required"]);
});

test("a server is reached over TLS, its password stays out of the project, and its schemas are listed", async (t) => {
  const server = await startServer(
    t,
    "postgresql",
    ...ORDERS_TABLE,
    "create schema sales",
    `create table sales."Regions" as select 'north' as name`,
  );
  const { page, project, button, previewRows } = await openDesigner(t, projectWith([]), {
    env: { SHOP_PASSWORD: server.password },
  });
  const { field, press, says, closes } = dialogOf(page);
  await button("New connection").click();
  await field("Name").fill("shop");
  await field("URL").fill(`jdbc:postgresql://127.0.0.1:${server.port}/test?user=${server.user}&password=mistaken`);
  await field("TLS").selectOption({ label: "Verify the certificate and host" });
  await field("CA certificate file").fill(server.certificate);
  assert.equal(await field("Password").inputValue(), "mistaken");
  await press("Test");
  await says(/password authentication failed/);
  assert.doesNotMatch(await page.getByRole("dialog").textContent(), /mistaken/);
  await field("Password").fill(server.password);
  await press("Test");
  await says(/Connected to PostgreSQL/);

  // The keyring is the developer's own, so no test saves to it.
  await field("Password from").selectOption("variable");
  await field("Variable").fill("SHOP_PASSWORD");
  await press("Save");
  await closes();
  assert.deepEqual(project.document("samovar.yaml").connections.shop, {
    url: `postgresql://${server.user}@127.0.0.1:${server.port}/test?sslmode=verify-full&ssl-ca=${server.certificate}`,
    "password-env": "SHOP_PASSWORD",
  });

  await button("shop").click();
  await button("orders").waitFor();
  await page.locator('[data-schema="sales"] button').click();
  await button("Regions").click();
  await settlesOn(previewRows, [["north"]]);
});

test("a read-only connection has a lock in the tree, and is a problem as a target", async (t) => {
  const copy = { name: "copy", type: "table-output", from: "orders", connection: "shop", table: "orders" };
  const { page, project, setting, step } = await openDesigner(t, shopWith([READ_ORDERS, copy]));
  const { field, press, closes } = dialogOf(page);
  const shop = page.locator('[data-connection="shop"]');
  const marks = () =>
    Promise.all([
      shop.getByLabel("Read-only").count(),
      setting("connection")
        .getByText(/read-only/)
        .count(),
    ]);
  await step("copy").click();
  for (const readOnly of [true, false]) {
    await shop.hover();
    await shop.getByRole("button", { name: "Edit connection" }).click();
    assert.equal(await field("Read-only").isChecked(), !readOnly);
    await field("Read-only").setChecked(readOnly);
    await press("Save");
    await closes();
    await settlesOn(marks, readOnly ? [1, 1] : [0, 0]);
    assert.equal(project.document("samovar.yaml").connections.shop["read-only"], readOnly || undefined);
  }
});
