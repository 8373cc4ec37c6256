import assert from "node:assert/strict";
import { test } from "node:test";
import { ORDERS_TABLE, sqliteFile } from "../ui/databases.js";
import { eventually } from "../ui/project.js";
import { openWindow } from "./window.js";

test("a connection made in the real window lists its tables and shows their rows", async (t) => {
  const { project, click, find, shortcut, texts, type } = await openWindow(t, {
    "shop.db": sqliteFile(...ORDERS_TABLE),
    "load.pipeline.yaml": { version: 1, steps: [] },
  });
  const url = ".connection-form > .setting > input";
  await click('[aria-label="New connection"]');
  await type("dialog [data-initial-focus]", "shop");
  await click(url);
  await shortcut("a");
  await type(url, "jdbc:sqlite:shop.db");
  await click("dialog .apart");
  await find("dialog .connected");
  await click('dialog [type="submit"]');

  await click('[data-connection="shop"] .side-item');
  await click('[data-table="orders"] .side-item');
  await eventually(async () =>
    assert.deepEqual(await texts(".data-grid tbody td:nth-of-type(2)"), ["上海", "Oslo", "北京"]),
  );
  assert.deepEqual(project.document("samovar.yaml").connections, { shop: { url: "jdbc:sqlite:shop.db" } });
});
