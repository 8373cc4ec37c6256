import assert from "node:assert/strict";
import { test } from "node:test";
import { sqliteFile } from "./databases.js";
import { openDesigner, settlesOn } from "./designer.js";
import { READ_ORDERS, shopWith } from "./pipelines.js";

const FILE = { name: "file", type: "csv-output", from: "orders", path: "${folder}/orders.csv" };
const PROD_DB = sqliteFile("create table orders (city text)", "insert into orders values ('Lima')");

test("an environment made in the designer swaps a connection and a variable, and is remembered", async (t) => {
  const { page, project, button, previewRows, runEnds, step } = await openDesigner(t, {
    ...shopWith([READ_ORDERS, FILE]),
    "prod.db": PROD_DB,
  });
  const dialog = page.getByRole("dialog");
  const picker = page.locator(".toolbar").getByLabel("Environment", { exact: true });
  await step("file").locator(".step-problems.error").waitFor();

  await button("Edit environments").click();
  await page.keyboard.type("prod");
  await dialog.getByPlaceholder("Name").fill("folder");
  await dialog.getByPlaceholder("Value").fill("live");
  await dialog.getByRole("button", { name: "Save" }).click();
  await dialog.waitFor({ state: "detached" });

  await page.getByLabel("Edit connection").press("Enter");
  await dialog.getByLabel("File").fill("prod.db");
  await dialog.getByLabel("Environment").selectOption("prod");
  await dialog.getByRole("button", { name: "Save" }).click();
  await dialog.waitFor({ state: "detached" });
  const { connections, environments } = project.document("samovar.yaml");
  assert.deepEqual(connections, { shop: { url: "sqlite:shop.db" } });
  assert.deepEqual(environments, {
    prod: { variables: { folder: "live" }, connections: { shop: { url: "sqlite:prod.db" } } },
  });

  await step("orders").click();
  await settlesOn(async () => (await previewRows()).length, 3);
  await picker.selectOption("prod");
  await settlesOn(previewRows, [["Lima"]]);

  await page.reload();
  await settlesOn(() => picker.inputValue(), "prod");
  await button("Run").click();
  await runEnds("done");
  assert.equal(project.text("live/orders.csv"), "city\nLima\n");
});

test("the default environment applies at first, and again when the chosen one is deleted", async (t) => {
  const { page, project, button, previewRows } = await openDesigner(t, {
    ...shopWith([]),
    "prod.db": PROD_DB,
    "samovar.yaml": {
      connections: { shop: { url: "sqlite:${file}" } },
      environments: { dev: { variables: { file: "shop.db" } }, prod: { variables: { file: "prod.db" } } },
      "default-environment": "dev",
    },
  });
  const picker = page.locator(".toolbar").getByLabel("Environment", { exact: true });
  const columns = () => page.locator("[data-column] span").allTextContents();
  assert.equal(await picker.inputValue(), "dev");
  await button("shop").click();
  await button("Columns of orders").click();
  await button("orders").click();
  await settlesOn(columns, ["id", "city", "amount"]);
  await picker.selectOption("prod");
  await settlesOn(columns, ["city"]);
  await settlesOn(previewRows, [["Lima"]]);

  await button("Edit environments").click();
  await button("Delete").click();
  await page.getByRole("dialog", { name: "Delete the environment prod?" }).getByText("Delete", { exact: true }).click();
  await settlesOn(() => picker.inputValue(), "dev");
  assert.deepEqual(Object.keys(project.document("samovar.yaml").environments), ["dev"]);
});
