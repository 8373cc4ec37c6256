// Opens the designer in Chromium against a real `samovar serve`, and names what a user does in it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { builtProgram, createProject, eventually, PATIENCE_MS, programOnPath, stopProcess } from "./project.js";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser;
after(async () => (await browser)?.close());

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = /http:\/\/127\.0\.0\.1:\d+\/#token=\S+/.exec(line);
    if (address) return address[0];
  }
  throw new Error("samovar serve ended without printing its address.");
}

/** Starts a server on a new project with these files. The test fails if the page throws. */
export async function openDesigner(test, files, options = {}) {
  const { locale = "en-US", viewport = { width: 1440, height: 900 }, colorScheme = "light", env = {} } = options;
  const program = builtProgram("samovar");
  browser ??= chromium.launch({ executablePath: programOnPath("chromium"), args: FLAGS });
  const context = await (await browser).newContext({ locale, viewport, colorScheme });
  const project = createProject(files);
  const serve = () =>
    spawn(program, ["serve", "--project", project.root, "--port", "0"], {
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    });
  let server = serve();
  const errors = [];
  test.after(async () => {
    try {
      await context.close();
    } finally {
      // A server that stayed would keep the test runner waiting for ever.
      await stopProcess(server);
      project.remove();
    }
    assert.deepEqual(errors, []);
  });

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(await addressOf(server));
  await page.locator(".canvas, .start-page, .placeholder button").first().waitFor();

  async function crashAndRestart() {
    await stopProcess(server, "SIGKILL");
    server = serve();
    await page.goto(await addressOf(server));
  }
  return { page, project, server, crashAndRestart, ...actions(page) };
}

/** Waits until `read` gives the expected value. */
export function settlesOn(read, expected) {
  return eventually(async () => assert.deepEqual(await read(), expected));
}

export function dialogOf(page) {
  const dialog = page.getByRole("dialog").last();
  return {
    field: (label) => dialog.getByLabel(label, { exact: true }),
    press: (name) => dialog.getByRole("button", { name, exact: true }).click(),
    says: (text) => dialog.getByRole("status").getByText(text).waitFor(),
    closes: () => dialog.waitFor({ state: "detached" }),
  };
}

function actions(page) {
  const step = (name) => page.locator(`.step[data-step="${name}"]`);
  const attributes = (selector, name) =>
    page.locator(selector).evaluateAll((elements, key) => elements.map((each) => each.getAttribute(key)), name);

  async function drag(source, target, position) {
    await source.hover();
    await page.mouse.down();
    const box = await target.boundingBox();
    const { x, y } = position ?? { x: box.width / 2, y: box.height / 2 };
    await page.mouse.move(box.x + x, box.y + y, { steps: 5 });
    await page.mouse.up();
  }

  return {
    step,
    drag,
    button: (name) => page.getByRole("button", { name, exact: true }),
    setting: (at) => page.locator(`[data-setting="${at}"]`),
    stepNames: () => attributes(".step", "data-step"),
    hops: async () =>
      (await attributes(".react-flow__edge", "aria-label"))
        .map((label) => label.replace(/^Hop from (.*) to /, "$1 > "))
        .sort(),
    drop: (type, x, y) => drag(page.locator(`[data-type="${type}"]`), page.locator(".canvas"), { x, y }),
    connect: (from, port, to) => drag(step(from).locator(`[data-port="${port}"]`), step(to)),
    /** The preview's cells. A NULL is null. */
    previewRows: () =>
      page
        .locator(".data-grid tbody tr[aria-rowindex]")
        .evaluateAll((rows) =>
          rows.map((row) =>
            [...row.querySelectorAll("td")].map((cell) => (cell.querySelector(".null") ? null : cell.textContent)),
          ),
        ),
    previewFields: () => page.locator(".data-grid .field-name").allTextContents(),
    async paste(target, text) {
      await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      await target.press("ControlOrMeta+v");
    },
    async save() {
      const mark = page.locator('.document-tab[data-front="true"] .dirty-mark');
      await mark.waitFor();
      await page.keyboard.press("ControlOrMeta+s");
      await mark.waitFor({ state: "detached" });
    },
    runEnds: (status) => page.locator(`.run-status[data-status="${status}"]`).waitFor(),
  };
}
