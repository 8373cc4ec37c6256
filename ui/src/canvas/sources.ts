// Files, tables and spreadsheet cells that arrive on the canvas become input steps that read them.

import { call } from "../backend/call";
import { currentStepType } from "../catalog/store";
import { readerOf, type Readable } from "../connections/readers";
import { notify } from "../controls/Notices";
import type { Point } from "../document/layout";
import { asLiteral } from "../document/parameters";
import { useDocument } from "../document/store";
import { parseCells, pasteCells } from "../form/gridColumns";
import { currentText } from "../i18n/language";
import { isImported, showImport } from "../imports/store";
import { placeStep, type Preset } from "../palette/adding";
import { useProject } from "../project/store";
import { FILE_DRAG_TYPE, TABLE_DRAG_TYPE } from "./dragged";
import { focusCanvas, isOnCanvas, stepAt } from "./viewport";

const URI_LIST = "text/uri-list";

const READERS: [suffix: RegExp, type: string][] = [
  [/\.parquet$/i, "parquet-input"],
  [/\.orc$/i, "orc-input"],
  [/\.(xlsx|xlsm|xls|ods)$/i, "excel-input"],
  [/\.xml$/i, "xml-input"],
  [/\.ya?ml$/i, "yaml-input"],
  [/\.(jsonl?|ndjson)(\.(gz|bz2|zst))?$/i, "json-input"],
  [/(\.(csv|tsv|txt))?\.(csv|tsv|txt|gz|bz2|zst)$/i, "csv-input"],
];

function addInput(typeName: string, at: Point, preset: Preset): void {
  const type = currentStepType(typeName);
  if (type) placeStep(type, { at }, preset);
  else notify(currentText().canvas.needsPipeline);
}

export function addCells(clipboard: string, at: Point): void {
  addInput("rows", at, { name: "rows", settings: pasteCells({}, "rows", parseCells(clipboard), 0, 0) });
}

function addTable(readable: Readable, at: Point): void {
  const { type, settings } = readerOf(readable);
  const name =
    readable.role === "kafka" ? readable.table : readable.table.replace(/["`[\]]/g, "").replace(/.*\.(?=.)/, "");
  addInput(type, at, { name, settings });
}

const fileReaderOf = (name: string) => READERS.find(([suffix]) => suffix.test(name));

async function addFile(path: string, at: Point): Promise<void> {
  const file = path.slice(path.lastIndexOf("/") + 1);
  const [suffix, type] = fileReaderOf(file) ?? [];
  if (await isImported(path)) showImport(path);
  else if (!suffix || !type) notify(currentText().canvas.unknownFile(file));
  else addInput(type, at, { name: file.replace(suffix, "") || type, settings: { path: asLiteral(path) } });
}

/** Relative if it is inside the project. */
function fromProject(path: string): string {
  const root = `${useProject.getState().tree?.root.replaceAll("\\", "/") ?? ""}/`;
  return path.startsWith(root) ? path.slice(root.length) : path;
}

/** The paths in a list of `file:` addresses. */
function pathsIn(list: string): string[] {
  return list
    .split(/\r?\n/)
    .filter((line) => line.startsWith("file:///"))
    .map((line) => decodeURIComponent(line.slice("file://".length)).replace(/^\/(?=[a-z]:)/i, ""))
    .map(fromProject);
}

/** For files that the window has caught at this point of the screen. */
export async function addCaught(paths: string[], screen: Point): Promise<void> {
  if (!useProject.getState().tree) return;
  const areJobs = await Promise.all(paths.map(isImported));
  const job = paths.find((_, index) => areJobs[index]);
  if (job) showImport(job);
  if (job || !isOnCanvas(screen)) return;
  for (const path of paths) await addFile(fromProject(path), stepAt(screen));
  focusCanvas();
}

export function carriesSource({ types }: DataTransfer): boolean {
  return [FILE_DRAG_TYPE, TABLE_DRAG_TYPE, URI_LIST, "Files"].some((type) => types.includes(type));
}

export async function addDropped(dropped: DataTransfer, at: Point): Promise<void> {
  const table = dropped.getData(TABLE_DRAG_TYPE);
  if (table) addTable(JSON.parse(table) as Readable, at);
  const paths = [dropped.getData(FILE_DRAG_TYPE), ...pathsIn(dropped.getData(URI_LIST))].filter(Boolean);
  for (const path of paths) await addFile(path, at);
  if (paths.length > 0) return;

  // A browser tells only a file's name and size.
  const target = useDocument.getState().path;
  for (const { name, size } of [...dropped.files]) {
    const path = fileReaderOf(name) ? await call("locate_file", { name, size }) : name;
    if (useDocument.getState().path !== target) return;
    if (!path) notify(currentText().canvas.fileNotFound(name), { lasting: true });
    else await addFile(path, at);
  }
}
