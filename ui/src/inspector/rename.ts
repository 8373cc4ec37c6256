import * as edits from "../document/edits";
import { edit, onlyStep } from "../document/store";

export function renameStep(from: string, to: string): Promise<void> {
  edit((drawing) => edits.renameStep(drawing, from, to), { select: onlyStep(to) });
  return Promise.resolve();
}
