// `npm run bench` times the contract's pipelines beside their peers; `-- --help` lists the options.
// `npm run bench -- interfaces` times the designer, in the window and in a browser.
import path from "node:path";
import { run } from "./shell.js";
import { requireSystem } from "./system.js";
import { build, buildDesigner, CACHE, python } from "./toolchain.js";

const [args, data] = [process.argv.slice(2), path.join(CACHE, "tpch")];
buildDesigner();
const samovar = build("samovar", "release");
if (args[0] === "interfaces") {
  requireSystem("windowTests");
  build("samovar-desktop", "release");
  const folder = path.join(data, "scale-1");
  run(python(), ["tests/bench/tpch.py", folder, "1"]);
  const env = { ...process.env, SAMOVAR_PROFILE: "release" };
  run(process.execPath, ["--test-reporter=dot", "tests/bench/interfaces.js", path.join(folder, "lineitem.csv")], {
    stdio: "inherit",
    env,
  });
} else {
  requireSystem("databases", "cluster");
  const scanners = python("scanners", "tests/bench/scanners.txt");
  const duckle = python("duckle", "tests/bench/duckle/requirements.txt");
  const tools = ["--samovar", samovar, "--scanners", scanners, "--duckle", duckle];
  run(python(), ["tests/bench/run.py", ...tools, "--data", data, ...args], { stdio: "inherit" });
}
