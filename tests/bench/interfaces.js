// Times the designer as its user meets it: from the click or the key to the change on the screen.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { after, test } from "node:test";
import { openWindow } from "../desktop/window.js";
import { builtProgram, createProject } from "../ui/project.js";
import { click, inEachInterface, median, ROUNDS, stopwatch } from "./stopwatch.js";

const [large] = process.argv.slice(2);
const huge = `${large}.10gb.csv`;
const STEPS = 300;

const convert = readFileSync(new URL("../contract/convert.pipeline.yaml", import.meta.url), "utf8");
const reading = (file) => ({ "a.pipeline.yaml": convert.replace("lineitem.csv", JSON.stringify(file)) });
const small = {
  "lineitem.csv": execFileSync("head", ["-n", "101", large], { encoding: "utf8" }),
  "a.pipeline.yaml": convert,
};
const show = (...cells) => console.log(`| ${cells.join(" | ")} |`);

async function repeated(measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await measure());
  return median(times);
}

async function previews({ evaluate, select, shown }) {
  await shown("priced");
  await evaluate(click('.dock [role="tab"]'));
  return repeated(() => select("items").then(() => select("priced")));
}

console.log("| interface | what | ms |\n|---|---|--:|");

// From before the driver starts the program, so it is a little more than the user waits.
test(async (t) => {
  const { crashAndRestart, evaluate } = await openWindow(t, small);
  const start = async () => {
    const began = performance.now();
    await crashAndRestart();
    await stopwatch(evaluate).shown("priced");
    return performance.now() - began;
  };
  show("desktop", "start", await repeated(start));
});

for (const [input, files] of Object.entries({ "100 rows": small, "6 million rows": reading(large) })) {
  inEachInterface(files, async (name, watch) => {
    show(name, `preview, ${input}`, await previews(watch));
    const run = () => watch.time(click(".run-button"), `document.querySelector('.run-status[data-status="done"]')`);
    show(name, `run, ${input}`, await repeated(run));
  });
  test(async (t) => {
    const project = createProject(files);
    t.after(project.remove);
    const run = () => {
      const began = performance.now();
      execFileSync(builtProgram("samovar"), ["run", "a.pipeline.yaml"], { cwd: project.root, stdio: "ignore" });
      return performance.now() - began;
    };
    show("command line", `run, ${input}`, await repeated(run));
  });
}

execFileSync("sh", ["-c", '{ cat "$0"; for _ in $(seq 13); do tail -n +2 "$0"; done; } > "$1"; sync', large, huge]);
after(() => rmSync(huge));
inEachInterface(reading(huge), async (name, watch) => show(name, "preview, 10 GB", await previews(watch)));

const chain = Array.from({ length: STEPS }, (_, index) => ({
  name: `s${index}`,
  ...(index === 0 && { type: "csv-input", path: "lineitem.csv" }),
  ...(index > 0 && { from: `s${index - 1}` }),
  ...(index % 2 === 1 && { type: "formula", fields: { n: `l_quantity + ${index}` } }),
  ...(index > 0 && index % 2 === 0 && { type: "filter", condition: `n > ${index}` }),
}));
chain[STEPS - 1] = { name: "out", type: "csv-output", from: `s${STEPS - 2}`, path: "out.csv" };
const layout = Object.fromEntries(
  chain.map(({ name }, index) => [name, { x: (index % 20) * 220, y: Math.floor(index / 20) * 110 }]),
);

const typePath = (text) => `
  const input = document.querySelector('[data-setting="path"] input');
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, ${JSON.stringify(text)});
  input.dispatchEvent(new Event("input", { bubbles: true }))`;

/** Moves a step once in each frame, and sets `window.frameTimes` if it has followed. */
const drag = `
  const step = document.querySelector('.step[data-step="s150"]');
  const { x, y } = step.getBoundingClientRect();
  const send = (target, kind, moved) => {
    const where = { bubbles: true, view: window, isPrimary: true, pointerId: 1, buttons: 1, clientX: x + 4 + moved, clientY: y + 4 + moved / 2 };
    target.dispatchEvent(new PointerEvent("pointer" + kind, where));
    target.dispatchEvent(new MouseEvent("mouse" + kind, where));
  };
  const times = [];
  const frame = (now) => {
    send(step, "move", times.push(now));
    if (times.length < 100) return requestAnimationFrame(frame);
    const hasMoved = step.getBoundingClientRect().x > x + 50;
    send(step, "up", times.length);
    if (hasMoved) window.frameTimes = times.slice(1).map((time, index) => time - times[index]);
  };
  send(step, "down", 0);
  requestAnimationFrame(frame);`;

inEachInterface({ ...small, "a.pipeline.yaml": { version: 1, steps: chain, layout } }, async (name, watch) => {
  await watch.shown("out");
  await watch.evaluate(click('.dock [role="tab"]:nth-child(2)'));
  await watch.time(click('.step[data-step="out"]'), `document.querySelector('[data-setting="path"] input')`);
  const marked = `document.querySelector('.step[data-step="out"] .step-problems')`;
  const recheck = () =>
    watch.time(typePath("${nothing}"), marked).then(() => watch.time(typePath("out.csv"), `!${marked}`));
  show(name, `re-check, ${STEPS} steps`, await repeated(recheck));
  await watch.evaluate(drag);
  show(name, `a frame of dragging, ${STEPS} steps`, median(await watch.until("window.frameTimes")));
});
