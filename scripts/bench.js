// Times the contract's pipelines beside their peers. `npm run bench -- --help` lists the options.
import path from "node:path";
import { run } from "./shell.js";
import { requireSystem } from "./system.js";
import { build, buildDesigner, CACHE, python } from "./toolchain.js";

requireSystem("databases");
buildDesigner();
const args = ["--samovar", build("samovar", "release"), "--data", path.join(CACHE, "tpch"), ...process.argv.slice(2)];
run(python(), ["tests/bench/run.py", ...args], { stdio: "inherit" });
