// Real databases for the designer to work on. Python makes them and reads them back, so no check trusts Samovar's word.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const SQLITE = `
import json, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
for statement in json.load(sys.stdin):
    rows = database.execute(statement).fetchall()
database.commit()
print(json.dumps(rows))
`;

const SERVER = `
import json, sys, servers
with servers.started(sys.argv[1]) as server:
    server.execute(*sys.argv[2:])
    certificate = str(server.folder / "server.crt")
    print(json.dumps({"port": server.port, "user": servers.USER, "password": servers.PASSWORD, "certificate": certificate}), flush=True)
    sys.stdin.read()
`;

export const ORDERS_TABLE = [
  "create table orders (id integer primary key, city text not null, amount integer)",
  "insert into orders values (1, '上海', 120), (2, 'Oslo', 15), (3, '北京', 310)",
];

export function python() {
  assert.ok(process.env.SAMOVAR_PYTHON, "SAMOVAR_PYTHON must name the tests' Python. `npm test` sets it.");
  return process.env.SAMOVAR_PYTHON;
}

/** Runs statements on an SQLite file, and gives the rows of the last. */
export function sqlite(folder, file, ...statements) {
  const options = { input: JSON.stringify(statements), encoding: "utf8" };
  return JSON.parse(execFileSync(python(), ["-X", "utf8", "-c", SQLITE, path.join(folder, file)], options));
}

/** As a file's content for `createProject`: an SQLite database after these statements. */
export function sqliteFile(...statements) {
  return (file) => sqlite(path.dirname(file), path.basename(file), ...statements);
}

/** Starts `postgresql` or `mariadb` on loopback, until the test ends. */
export async function startServer(test, kind, ...statements) {
  const server = spawn(python(), ["-B", "-c", SERVER, kind, ...statements], {
    cwd: fileURLToPath(new URL("../bench", import.meta.url)),
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  test.after(() => {
    server.stdin.end();
    return ended;
  });
  for await (const line of createInterface(server.stdout)) return JSON.parse(line);
  throw new Error(`${kind} did not start.`);
}
