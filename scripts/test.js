// `npm test` runs every suite; `npm test -- rust NAME` or `npm test -- outside -k NAME` runs part of one.
import { fail, npm, run } from "./shell.js";
import { requireSystem } from "./system.js";
import { build, buildDesigner, python } from "./toolchain.js";

const [only, ...args] = process.argv.slice(2);
const SAMOVAR = build("samovar", "debug");
const options = () => ({
  stdio: /** @type {const} */ ("inherit"),
  env: { ...process.env, SAMOVAR, SAMOVAR_PYTHON: python() },
});

/** @type {Record<string, () => void>} */
const suites = {
  rust: () => run("cargo", ["test", "--workspace", "--test", "suite", "--", ...args], { stdio: "inherit" }),
  outside() {
    requireSystem("databases");
    buildDesigner();
    run(python(), ["-m", "pytest", "-q", "tests/outside", ...args], options());
  },
  cluster() {
    requireSystem("cluster");
    run(python(), ["-m", "pytest", "-q", "tests/cluster", ...args], options());
  },
  ui() {
    requireSystem("windowTests", "databases");
    buildDesigner();
    npm(["run", "--silent", "test:ui"], options());
  },
  desktop() {
    requireSystem("windowTests");
    build("samovar-desktop", "debug");
    npm(["run", "--silent", "test:desktop"], options());
  },
};

// Only `cluster` needs Java, and so runs only when it is named.
for (const name of only ? [only] : Object.keys(suites).filter((name) => name !== "cluster")) {
  (suites[name] ?? fail(`The suites are: ${Object.keys(suites).join(", ")}`))();
}
