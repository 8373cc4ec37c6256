import { revealStep } from "../canvas/reveal";
import type { Command } from "../shell/command";
import { showPane } from "../shell/panes";
import { bottleneck } from "./bottleneck";
import { useRun } from "./store";
import { RUN_VIEWS, useRunView } from "./view";

const report = () => useRun.getState().run?.report;

export const runCommands: Command[] = [
  ...RUN_VIEWS.map((view): Command => ({
    id: `run.${view}`,
    title: (text) => text.runs.commands[view],
    isEnabled: () => Boolean(report()?.steps.length),
    run: () => {
      useRunView.setState(view, true);
      showPane("run");
    },
  })),
  {
    id: "run.bottleneck",
    title: (text) => text.runs.commands.bottleneck,
    isEnabled: () => bottleneck(report()) !== undefined,
    run: () => {
      const step = bottleneck(report());
      if (step !== undefined) revealStep(step);
    },
  },
];
