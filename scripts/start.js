// `npm start` opens the desktop app on a copy of the samples; `npm start -- ARGUMENTS` runs the command line.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fail, ROOT } from "./shell.js";
import { binary, build, buildDesigner } from "./toolchain.js";

const args = process.argv.slice(2);
const name = args.length > 0 ? "samovar" : "samovar-desktop";
if (
  name === "samovar-desktop" &&
  process.platform === "linux" &&
  !process.env.DISPLAY &&
  !process.env.WAYLAND_DISPLAY
) {
  fail(
    "There is no display for the window. Without one:\n" +
      "  npm start -- run playground/1-orders-to-hive.pipeline.yaml\n" +
      "  npm start -- serve --project playground",
  );
}

const playground = path.join(ROOT, "playground");
if (!fs.existsSync(playground)) fs.cpSync(path.join(ROOT, "samples"), playground, { recursive: true });

const profile = fs.existsSync(binary(name, "release")) ? "release" : "debug";
if (args.includes("serve")) buildDesigner();
const program = build(name, profile);
if (profile === "debug") {
  console.error(
    "This is the quick build, which is many times slower. After `npm run build`, `npm start` uses the fast one.",
  );
}

const child = spawn(program, args.length > 0 ? args : [playground], { cwd: process.env.INIT_CWD, stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => child.kill(signal));
child.on("exit", (status) => process.exit(status ?? 1));
