import { useDocument } from "../document/store";
import { perDocument } from "../runs/perDocument";
import { showPane } from "../shell/panes";

/** The bad rows that a step had in the last run, or else those of a saved file. With neither, the newest. */
interface Choice {
  step?: string;
  file?: string;
}

const choices = perDocument<Choice>({});

export const useBadRowChoice = choices.useActive;

export function chooseBadRows(choice: Choice): void {
  const { path } = useDocument.getState();
  if (path !== undefined) choices.set(path, choice);
  showPane("badRows");
}

/** Shows the bad rows that this step had in the active document's last run. */
export function showBadRows(step: string): void {
  chooseBadRows({ step });
}
