// Times `convert` as a user of the designer meets it, in the real window and in a browser, on 100 rows and on 6 million.
// Each time is taken inside the page, from the click to the change on the screen, and is the median of five.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openWindow } from "../desktop/window.js";
import { openDesigner } from "../ui/designer.js";
import { eventually } from "../ui/project.js";

const [large] = process.argv.slice(2);
const document = readFileSync(new URL("../contract/convert.pipeline.yaml", import.meta.url), "utf8");
const projects = {
  "100 rows": {
    "lineitem.csv": execFileSync("head", ["-n", "101", large], { encoding: "utf8" }),
    "a.pipeline.yaml": document,
  },
  "6 million rows": { "a.pipeline.yaml": document.replace("lineitem.csv", JSON.stringify(large)) },
};

/** Clicks, and sets `window.took` once `done` has been false and is true. */
const timer = (selector, done) => `
  window.took = null;
  const isDone = () => Boolean(${done});
  let hasChanged = !isDone();
  const start = performance.now();
  new MutationObserver((_, observer) => {
    hasChanged ||= !isDone();
    if (hasChanged && isDone()) observer.disconnect(), (window.took = performance.now() - start);
  }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  document.querySelector('${selector}').click();`;

const previewed = `document.querySelector(".sample-name")?.textContent`;

async function measure(name, evaluate) {
  const until = (script) =>
    eventually(async () => (await evaluate(`return ${script}`)) ?? Promise.reject(new Error(script)));
  const time = async (selector, done) => {
    await evaluate(timer(selector, done));
    return until("window.took");
  };
  await until(`document.querySelector('.step[data-step="priced"]')?.tagName`);
  const [previews, runs] = [[], []];
  for (let round = 0; round < 5; round++) {
    await evaluate(`document.querySelector('[role="tab"]').click()`);
    await time('.step[data-step="items"]', `${previewed} === "items" && document.querySelector(".data-grid td")`);
    previews.push(
      await time('.step[data-step="priced"]', `${previewed} === "priced" && document.querySelector(".data-grid td")`),
    );
    runs.push(await time(".run-button", `document.querySelector('.run-status[data-status="done"]')`));
  }
  const median = (times) => Math.round(times.sort((left, right) => left - right)[2]);
  console.log(`| ${name} | ${median(previews)} | ${median(runs)} |`);
}

console.log("| interface | input | preview, ms | run, ms |\n|---|---|--:|--:|");
for (const [input, files] of Object.entries(projects)) {
  test(`desktop, ${input}`, async (t) => measure(`desktop | ${input}`, (await openWindow(t, files)).evaluate));
  test(`browser, ${input}`, async (t) => {
    const { page } = await openDesigner(t, files);
    await measure(`browser | ${input}`, (script) => page.evaluate(`(() => { ${script} })()`));
  });
}
