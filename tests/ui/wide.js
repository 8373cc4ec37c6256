import { shopWith } from "./pipelines.js";

const NAMES = Array.from({ length: 500 }, (_name, index) => `c${index}`);

/** A project whose step `wide` reads one row of 500 fields, and whose table `wide` has them as columns, reversed. */
export function wideProject(laterSteps) {
  const table = `create table wide (${NAMES.map((name) => `${name} integer`).reverse()})`;
  return {
    ...shopWith([{ name: "wide", type: "csv-input", path: "wide.csv" }, ...laterSteps], {}, table),
    "wide.csv": `${NAMES}\n${[...NAMES.keys()]}\n`,
  };
}
