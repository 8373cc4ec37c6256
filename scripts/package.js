// `npm run package` makes this system's installer, and an archive of the command line, in target/packages.
import fs from "node:fs";
import path from "node:path";
import { ask, fail, ROOT, run, WINDOWS } from "./shell.js";
import { build, buildDesigner } from "./toolchain.js";

/** Each shell's script, and where Debian looks for it. */
const COMPLETIONS = {
  bash: ["samovar.bash", "/usr/share/bash-completion/completions/samovar"],
  zsh: ["_samovar", "/usr/share/zsh/vendor-completions/_samovar"],
  fish: ["samovar.fish", "/usr/share/fish/vendor_completions.d/samovar.fish"],
  powershell: ["samovar.ps1"],
};
/** @type {Record<string, string>} */
const BUNDLES = { linux: "deb", win32: "nsis", darwin: "dmg" };
const BUNDLE = BUNDLES[process.platform] ?? fail("This system has no package.");

buildDesigner();
const samovar = build("samovar", "release");
build("samovar-desktop", "release");

/** @type {(program: string, ...args: string[]) => string} */
const answer = (program, ...args) => ask(program, ...args) ?? fail(`${program} ${args.join(" ")} failed`);
const host = answer("rustc", "--print", "host-tuple").trim();
const name = `${answer(samovar, "--version").trim().replace(" ", "-")}-${host}`;
const release = path.dirname(samovar);
const [packages, bundled] = [path.join(release, "../packages"), path.join(release, "bundle")];
const staged = path.join(bundled, name);
for (const folder of [packages, bundled]) fs.rmSync(folder, { recursive: true, force: true });

/**
 * @param {string} file
 * @param {string} text
 */
function stage(file, text) {
  fs.mkdirSync(path.dirname(path.join(staged, file)), { recursive: true });
  fs.writeFileSync(path.join(staged, file), text);
  return path.join(staged, file);
}

/** @type {Record<string, string>} */
const installed = {};
for (const [shell, [file, place]] of Object.entries(COMPLETIONS)) {
  const script = stage(`completions/${file}`, answer(samovar, "completions", shell));
  if (place) installed[place] = script;
}
for (const kind of ["pipeline", "workflow", "project"]) {
  installed[`/usr/share/samovar/schemas/${kind}.json`] = stage(`schemas/${kind}.json`, answer(samovar, "schema", kind));
}
for (const file of ["README.md", "README.zh-CN.md", "CHANGELOG.md", "LICENSE", "docs"]) {
  fs.cpSync(path.join(ROOT, file), path.join(staged, file), { recursive: true });
  installed[`/usr/share/doc/samovar/${file}`] = path.join(staged, file);
}
if (BUNDLE === "deb") fs.cpSync(path.join(ROOT, "packaging/samovar@.service"), path.join(staged, "samovar@.service"));
fs.cpSync(samovar, path.join(staged, path.basename(samovar)));

fs.mkdirSync(packages);
// Windows's own tar writes a zip, and Git's may come first on the path.
const tar = WINDOWS ? path.join(process.env.SystemRoot ?? "C:/Windows", "System32/tar.exe") : "tar";
run(tar, ["-caf", path.join(packages, name + (WINDOWS ? ".zip" : ".tar.gz")), "-C", bundled, name]);

// Tauri takes a second program under a name that ends with the target.
fs.cpSync(samovar, path.join(bundled, `samovar-${host}${path.extname(samovar)}`));
const config = { bundle: { externalBin: [path.join(bundled, "samovar")], linux: { deb: { files: installed } } } };
const tauri = "node_modules/@tauri-apps/cli/tauri.js";
run(process.execPath, [tauri, "bundle", "--bundles", BUNDLE, "--config", JSON.stringify(config)]);
for (const file of fs.readdirSync(path.join(bundled, BUNDLE)).filter((file) => /\.(deb|exe|dmg)$/.test(file))) {
  fs.renameSync(path.join(bundled, BUNDLE, file), path.join(packages, file));
}
console.error(["Made:", ...fs.readdirSync(packages).map((file) => path.join(packages, file))].join("\n  "));
