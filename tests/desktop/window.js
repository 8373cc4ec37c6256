// Drives the real desktop window through WebKitWebDriver.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { homedir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { builtProgram, createProject, eventually, programOnPath, stopProcess } from "../ui/project.js";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const CONTROL = "\uE009";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startDisplay(cleanUp) {
  const xvfb = spawn(programOnPath("Xvfb"), ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  cleanUp(() => stopProcess(xvfb));
  for await (const number of createInterface(xvfb.stdout)) return `:${number}`;
  throw new Error("Xvfb ended without opening a display.");
}

/**
 * Opens the app on a new project with these files, or without `files` on no project, and closes everything when the
 * test ends. The home folder is `project.scratch`. `opened` is the file that the app is started on.
 */
export async function openWindow(test, files, opened = "") {
  const steps = [];
  const cleanUp = (step) => steps.unshift(step);
  test.after(async () => {
    for (const step of steps) await step();
  });

  const project = createProject(files);
  cleanUp(project.remove);
  const env = {
    ...process.env,
    DISPLAY: process.env.DISPLAY || (await startDisplay(cleanUp)),
    TAURI_WEBVIEW_AUTOMATION: "true",
    LANGUAGE: "en_US",
    LC_ALL: "C.UTF-8",
    XAUTHORITY: process.env.XAUTHORITY ?? path.join(homedir(), ".Xauthority"),
    // The webview's storage, the recent projects and the samples must not be the user's own.
    HOME: project.scratch,
    XDG_CONFIG_HOME: path.join(project.scratch, "config"),
    XDG_DATA_HOME: path.join(project.scratch, "data"),
    XDG_CACHE_HOME: path.join(project.scratch, "cache"),
    // Mesa would still be writing there while the folder is removed.
    MESA_SHADER_CACHE_DISABLE: "true",
  };
  const start = () => startApp(files ? [path.join(project.root, opened)] : [], { env, cwd: project.scratch }, cleanUp);
  let app = await start();

  async function crashAndRestart() {
    app.kill();
    app = await start();
  }
  return { project, crashAndRestart, ...actions((...request) => app.send(...request)) };
}

async function startApp(args, options, cleanUp) {
  const binary = builtProgram("samovar-desktop");
  const port = await freePort();
  const driver = spawn(programOnPath("WebKitWebDriver"), ["--host=127.0.0.1", `--port=${port}`], {
    ...options,
    stdio: ["ignore", "ignore", "inherit"],
  });
  cleanUp(() => stopProcess(driver));

  async function request(method, route, body) {
    const response = await fetch(`http://127.0.0.1:${port}${route}`, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${route} ${JSON.stringify(body)}: ${value.error} ${value.message}`);
    return value;
  }
  await eventually(() => request("GET", "/status"));
  const { sessionId } = await request("POST", "/session", {
    capabilities: { alwaysMatch: { "webkitgtk:browserOptions": { binary, args } } },
  });
  const send = (method, route, body) => request(method, `/session/${sessionId}${route}`, body);
  // If the app has crashed, its session is gone, and the rest must still be cleaned up.
  cleanUp(() => send("DELETE", "").catch(() => {}));
  // The app is the driver's only child.
  const kill = () =>
    process.kill(Number(execFileSync("pgrep", ["-P", String(driver.pid)], { encoding: "utf8" })), "SIGKILL");
  return { send, kill };
}

function actions(send) {
  const evaluate = (script, ...args) => send("POST", "/execute/sync", { script, args });
  const find = (selector) => eventually(() => send("POST", "/element", { using: "css selector", value: selector }));
  const perform = (source) => send("POST", "/actions", { actions: [source] });
  const mouse = (...steps) => perform({ type: "pointer", id: "mouse", actions: steps });
  const keys = (...steps) => perform({ type: "key", id: "keyboard", actions: steps });
  const press = (value) => [
    { type: "keyDown", value },
    { type: "keyUp", value },
  ];
  const moveTo = (origin, x = 0, y = 0) => ({ type: "pointerMove", origin, x, y, duration: 50 });
  const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));

  return {
    evaluate,
    find,
    screenshot: async () => Buffer.from(await send("GET", "/screenshot"), "base64"),
    texts: (selector) =>
      evaluate("return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector),
    click: (selector) => eventually(async () => send("POST", `/element/${(await find(selector))[ELEMENT]}/click`, {})),
    type: async (selector, text) => send("POST", `/element/${(await find(selector))[ELEMENT]}/value`, { text }),
    shortcut: (key) => keys({ type: "keyDown", value: CONTROL }, ...press(key), { type: "keyUp", value: CONTROL }),
    /** Drags to a point given from the target's centre. A small first move starts the drag. */
    async drag(source, target, x = 0, y = 0) {
      const [from, to] = [await find(source), await find(target)];
      await evaluate("arguments[0].scrollIntoView({ block: 'nearest' })", from);
      await mouse(moveTo(from), down, moveTo(from, 6, 2), moveTo(to, x - 2, y), moveTo(to, x, y), up);
    },
  };
}
