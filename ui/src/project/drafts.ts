// Each tab with unsaved edits has a draft on disk a moment later, and no other document has one.

import { call } from "../backend/call";
import { parseLossless } from "../backend/lossless";
import { queue } from "../backend/queue";
import { isRecord } from "../backend/records";
import { EMPTY_DRAWING, fromPipeline, fromWorkflow, toPipeline, toWorkflow, type Drawing } from "../document/drawing";
import { freshDocument, redrawn } from "../document/store";
import type { Pipeline, Workflow } from "../generated/api";
import { reportFailure } from "../problems/report";
import { kindOf } from "./paths";
import { findTab, hasEdits, useTabs, type Stamp, type Tab } from "./tabs";

const DELAY_MS = 250;

export interface Draft {
  /** The version of the file that was edited. */
  stamp: Stamp;
  drawing: Drawing;
}

const onDisk = new Map<string, Draft>();
const inOrder = queue();
let isFailing = false;

/** As text, which keeps the order of numeric keys, and in the file's own shape, which later versions can read. */
function textOf(path: string, drawing: Drawing): string {
  return JSON.stringify(kindOf(path) === "workflow" ? toWorkflow(drawing) : toPipeline(drawing));
}

function draftFrom(path: string, stored: unknown): Draft | undefined {
  if (!isRecord(stored) || typeof stored.document !== "string") return undefined;
  try {
    const parsed = parseLossless(stored.document);
    const drawing = kindOf(path) === "workflow" ? fromWorkflow(parsed as Workflow) : fromPipeline(parsed as Pipeline);
    return { stamp: stored.stamp as Stamp, drawing: freshDocument(path, drawing).drawing };
  } catch {
    // A damaged draft must not keep the project from opening.
    return undefined;
  }
}

export async function readDrafts(): Promise<ReadonlyMap<string, Draft>> {
  for (const [path, stored] of Object.entries(await call("drafts", {}))) {
    const draft = draftFrom(path, stored);
    if (draft) onDisk.set(path, draft);
  }
  return onDisk;
}

/** The tab with the draft's edits on top of its file, unless the file has them already. */
export function withDraft(tab: Tab, draft: Draft | undefined): Tab {
  const { path } = tab;
  if (!draft || (tab.document && textOf(path, tab.document.drawing) === textOf(path, draft.drawing))) return tab;
  const document = tab.document
    ? redrawn(tab.document, draft.drawing)
    : { ...freshDocument(path, draft.drawing), saved: EMPTY_DRAWING };
  return { path, document, stamp: draft.stamp, found: tab.found, isRecovered: true };
}

async function writeDraft(path: string): Promise<void> {
  const tab = findTab(path);
  const kept = onDisk.get(path);
  if (hasEdits(tab)) {
    const { stamp } = tab;
    const { drawing } = tab.document;
    if (kept?.drawing === drawing && kept.stamp === stamp) return;
    await call("save_draft", { path, draft: { stamp, document: textOf(path, drawing) } });
    onDisk.set(path, { stamp, drawing });
  } else if (kept) {
    await call("save_draft", { path });
    onDisk.delete(path);
  } else return;
  isFailing = false;
}

/** Brings the drafts up to date now. A disk that refuses them is reported once, not at every key. */
export function writeDrafts(): Promise<void> {
  return inOrder(async () => {
    for (const path of new Set([...onDisk.keys(), ...useTabs.getState().tabs.map((tab) => tab.path)])) {
      await writeDraft(path).catch((thrown: unknown) => {
        if (!isFailing) reportFailure(thrown);
        isFailing = true;
      });
    }
  });
}

export function keepWritingDrafts(): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  void writeDrafts();
  // Further edits do not put the write off, or steady typing would never be kept.
  useTabs.subscribe(() => {
    timer ??= setTimeout(() => {
      timer = undefined;
      void writeDrafts();
    }, DELAY_MS);
  });
}
