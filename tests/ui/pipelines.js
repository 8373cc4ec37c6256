import { ORDERS_TABLE, sqliteFile } from "./databases.js";
import { ORDERS_CSV } from "./project.js";

export const MAIN = "main.pipeline.yaml";

export const ORDERS = { name: "orders", type: "csv-input", path: "orders.csv" };
export const READ_ORDERS = { name: "orders", type: "table-input", connection: "shop", table: "orders" };
export const LARGE = { name: "large", type: "filter", from: "orders", condition: "amount > 100" };

/** The files of a project whose one pipeline has these steps. */
export function projectWith(steps, rest = {}) {
  return { "orders.csv": ORDERS_CSV, [MAIN]: { version: 1, ...rest, steps } };
}

/** The same with a connection `shop` to an SQLite file, which has the table `orders` and what `statements` add. */
export function shopWith(steps, rest = {}, ...statements) {
  return {
    "samovar.yaml": { name: "shop", connections: { shop: { url: "sqlite:shop.db" } } },
    "shop.db": sqliteFile(...ORDERS_TABLE, ...statements),
    [MAIN]: { version: 1, ...rest, steps },
  };
}
