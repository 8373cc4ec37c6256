// Building, and the Node and Python packages that it takes. Each part is redone only when its inputs have changed.
import fs from "node:fs";
import path from "node:path";
import { ask, fail, npm, ROOT, run, WINDOWS } from "./shell.js";
import { PYTHON, requireSystem } from "./system.js";

/** @typedef {"debug" | "release"} Profile */
/** @typedef {"samovar" | "samovar-desktop"} Binary */

/** Downloads and benchmark data. */
export const CACHE = path.resolve(ROOT, process.env.SAMOVAR_CACHE ?? ".cache");

/**
 * When a file, or anything in a folder, last changed; 0 if it is missing.
 * @param {string} file
 * @returns {number}
 */
function changed(file) {
  const stats = fs.statSync(path.resolve(ROOT, file), { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? fs.readdirSync(path.resolve(ROOT, file)) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside.map((name) => changed(path.join(file, name))));
}

export function nodePackages() {
  if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) npm(["ci", "--include=dev"]);
}

export function buildDesigner() {
  nodePackages();
  const inputs = ["ui/src", "ui/public", "ui/index.html", "ui/vite.config.js", "package-lock.json"];
  if (changed("ui/dist/index.html") < Math.max(...inputs.map(changed))) npm(["run", "--silent", "ui:build"]);
}

/**
 * @param {Binary} name
 * @param {Profile} profile
 */
export function binary(name, profile) {
  return path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", profile, name + (WINDOWS ? ".exe" : ""));
}

/**
 * @param {Binary} name
 * @param {Profile} profile
 * @returns {string} the program
 */
export function build(name, profile) {
  if (!ask("cargo", "--version")) fail("Install Rust 1.95 or later (https://rustup.rs), and run the command again.");
  requireSystem("cli");
  if (name === "samovar-desktop") {
    requireSystem("desktop");
    buildDesigner();
  }
  // Always `--workspace`: another selection changes the dependencies' features, and rebuilds them all.
  run("cargo", ["build", "--workspace", "--bin", name, ...(profile === "release" ? ["--release"] : [])]);
  return binary(name, profile);
}

/** A Python with the packages of one list: by default the outside readers and the benchmark's peers. */
export function python(name = "python", list = "tests/requirements.txt") {
  const folder = path.join(CACHE, name);
  const program = path.join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python");
  const [wanted, installed] = [path.join(ROOT, list), path.join(folder, "requirements.txt")];
  if (
    !fs.existsSync(program) ||
    !fs.existsSync(installed) ||
    !fs.readFileSync(wanted).equals(fs.readFileSync(installed))
  ) {
    requireSystem("python");
    run(PYTHON, ["-m", "venv", "--clear", folder]);
    run(program, ["-m", "pip", "install", "--quiet", "--requirement", wanted]);
    fs.copyFileSync(wanted, installed);
  }
  return program;
}
