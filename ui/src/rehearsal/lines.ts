// A rehearsal as one flat list, so that only the lines in view need drawing.

import type { Intent } from "../generated/api";

/** More targets than this start folded, so that what follows them stays in reach. */
export const FEW = 8;

export interface Fold {
  open: boolean;
  key: string;
}

export type Line = { key: string } & (
  | { kind: "step"; step: string }
  | { kind: "statement"; intent: Intent }
  | { kind: "summary"; added: number; replaced: number; files: number; fold: Fold }
  | { kind: "target"; intent: Intent; nested: boolean; fold: Fold }
  | { kind: "file"; path: string; nested: boolean }
);

export const isTarget = ({ act }: Intent) => act === "add" || act === "replace";

/** Splits where the step changes, and around each statement. */
function stretches(intents: Intent[]): [Intent, ...Intent[]][] {
  const all: [Intent, ...Intent[]][] = [];
  for (const intent of intents) {
    const last = all.at(-1);
    if (last?.[0].step === intent.step && isTarget(last[0]) && isTarget(intent)) last.push(intent);
    else all.push([intent]);
  }
  return all;
}

/** `toggled` has what the user has opened or closed. `filter` keeps the targets whose names or files hold it. */
export function linesOf(intents: Intent[], filter: string, toggled: Map<string, boolean>): Line[] {
  const wanted = filter.trim().toLowerCase();
  const fits = ({ text, files }: Intent) => [text, ...files].some((each) => each.toLowerCase().includes(wanted));
  const fold = (key: string, usually: boolean): Fold => ({ key, open: toggled.get(key) ?? usually });

  function targetLines(parent: string, intent: Intent, nested: boolean, usually: boolean): Line[] {
    const key = `${parent}\n${intent.text}`;
    const line: Line = { key, kind: "target", intent, nested, fold: fold(key, usually && intent.files.length <= FEW) };
    const files = line.fold.open ? intent.files : [];
    return [line, ...files.map((path): Line => ({ key: `${key}\n${path}`, kind: "file", path, nested }))];
  }

  return stretches(intents).flatMap((stretch, index, all): Line[] => {
    const [first] = stretch;
    const key = String(index);
    const isNewStep = all[index - 1]?.[0].step !== first.step;
    const heading: Line[] = isNewStep ? [{ key: `step ${key}`, kind: "step", step: first.step }] : [];
    if (!isTarget(first)) return [...heading, { key, kind: "statement", intent: first }];
    const shown = wanted ? stretch.filter(fits) : stretch;
    const nested = stretch.length > FEW;
    const lines = () => shown.flatMap((intent) => targetLines(key, intent, nested, shown.length <= FEW));
    if (!nested) return [...heading, ...lines()];
    const replaced = shown.filter(({ act }) => act === "replace").length;
    const files = shown.reduce((count, intent) => count + intent.files.length, 0);
    const folded = fold(`${key} ${wanted}`, wanted !== "");
    const summary: Line = { key, kind: "summary", added: shown.length - replaced, replaced, files, fold: folded };
    return [...heading, summary, ...(folded.open ? lines() : [])];
  });
}
