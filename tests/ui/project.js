// What the browser tests and the desktop tests share: the built programs, and a project of their own.

import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import YAML from "yaml";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const EXE = process.platform === "win32" ? ".exe" : "";

/** How long any one wait may last. It is generous, since no test measures speed. */
export const PATIENCE_MS = Number(process.env.SAMOVAR_PATIENCE_MS ?? 30_000);

export const ORDERS_CSV = `id,city,amount,placed
1,上海,120.50,2024-03-01
2,Oslo,15.00,2024-03-01
3,北京,310.25,2024-03-02
4,Lima,99.99,2024-03-03
`;

export function builtProgram(name) {
  const profile = process.env.SAMOVAR_PROFILE ?? "debug";
  const program = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", profile, name + EXE);
  if (!existsSync(program)) throw new Error(`${program} is missing. \`npm test\` builds it.`);
  return program;
}

export function programOnPath(name) {
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name + EXE));
  const program = candidates.find((candidate) => existsSync(candidate));
  if (!program) throw new Error(`${name} is not on PATH. Install it to run these tests.`);
  return program;
}

/** The text of all the drafts of the project in this folder. */
export function draftsIn(root) {
  const folder = path.join(root, ".samovar", "drafts");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.map((name) => readFileSync(path.join(folder, name), "utf8")).join("");
}

/** Writes files into a temporary project. A function makes its file itself; an object is written as YAML. */
export function createProject(files = {}) {
  const scratch = mkdtempSync(path.join(tmpdir(), "samovar-ui-"));
  const root = path.join(scratch, "shop");
  const write = (name, content) => {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    if (typeof content === "function") content(path.join(root, name));
    else writeFileSync(path.join(root, name), typeof content === "string" ? content : YAML.stringify(content));
  };
  for (const [name, content] of Object.entries({ "samovar.yaml": "name: shop\n", ...files })) write(name, content);
  const text = (name) => readFileSync(path.join(root, name), "utf8");
  return {
    root,
    /** A folder beside the project, removed with it. */
    scratch,
    write,
    text,
    has: (name) => existsSync(path.join(root, name)),
    document: (name) => YAML.parse(text(name)),
    drafts: () => draftsIn(root),
    remove: () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export async function stopProcess(child, signal) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, "exit");
}

/** Repeats `attempt` until it stops throwing, and gives its result. */
export async function eventually(attempt) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
