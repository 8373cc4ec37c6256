// Times things inside the designer's page, in the real window and in a browser.
import { test } from "node:test";
import { openWindow } from "../desktop/window.js";
import { openDesigner } from "../ui/designer.js";
import { eventually } from "../ui/project.js";

export const ROUNDS = 5;

export const median = (times) => Math.round(times.sort((left, right) => left - right)[Math.floor(times.length / 2)]);

export const click = (selector) => `document.querySelector('${selector}').click()`;

/** Does `action`, and sets `window.took` once `done` has been false and is true. */
const timer = (action, done) => `
  window.took = null;
  const isDone = () => Boolean(${done});
  let hasChanged = !isDone();
  const start = performance.now();
  new MutationObserver((_, observer) => {
    hasChanged ||= !isDone();
    if (hasChanged && isDone()) observer.disconnect(), (window.took = performance.now() - start);
  }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  ${action};`;

export function stopwatch(evaluate) {
  const until = (script) =>
    eventually(async () => (await evaluate(`return ${script}`)) ?? Promise.reject(new Error(script)));
  async function time(action, done) {
    await evaluate(timer(action, done));
    return until("window.took");
  }
  const select = (step) =>
    time(
      click(`.step[data-step="${step}"]`),
      `[...document.querySelectorAll(".sample-name")].at(-1)?.textContent === "${step}" && document.querySelector(".data-grid td")`,
    );
  return {
    evaluate,
    until,
    time,
    select,
    shown: (step) => until(`document.querySelector('.step[data-step="${step}"]')?.tagName`),
  };
}

/** Gives `measure` each interface's name and its stopwatch, on a project with these files. */
export function inEachInterface(files, measure) {
  test(async (t) => measure("desktop", stopwatch((await openWindow(t, files)).evaluate)));
  test(async (t) => {
    const { page } = await openDesigner(t, files);
    await measure(
      "browser",
      stopwatch((script) => page.evaluate(`(() => { ${script} })()`)),
    );
  });
}
