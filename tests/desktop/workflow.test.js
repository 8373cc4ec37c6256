import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, ORDERS_CSV } from "../ui/project.js";
import { days, FLOW, flowWith, log } from "../ui/workflows.js";
import { openWindow } from "./window.js";

test("a loop that fails in the real window is resumed from its ledger", async (t) => {
  const { project, click, drag, find, shortcut, texts } = await openWindow(t, flowWith([days(3), log("end")], [1, 3]));
  const shows = (selector, expected) => eventually(async () => assert.deepEqual(await texts(selector), expected));
  const states = '.ledger tr[data-iteration] [data-column="state"]';

  await click('[data-step="days"]');
  await drag('[data-step="days"] [data-port="main"]', '[data-step="end"]');
  await click(".run-button");
  await find('.run-status[data-status="failed"]');
  await shows(states, ["Done", "Failed", "Pending"]);

  project.write("in/20240302.csv", ORDERS_CSV);
  await click(".ledger-bar .primary");
  await shows(states, ["Done", "Done", "Done"]);
  await shows(".step-counts", ["3 / 3", "Done"]);
  assert.match(project.text("out/20240302.csv"), /上海/);

  await shortcut("s");
  await shows(".dirty-mark", []);
  assert.equal(project.document(FLOW).actions[1].after, "days");
});
