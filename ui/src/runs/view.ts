import { create } from "zustand";

export const RUN_VIEWS = ["steps", "throughput", "log"] as const;

/** What the Run pane shows of a pipeline's run. It lasts from one run to the next. */
export const useRunView = create<(typeof RUN_VIEWS)[number]>(() => "steps");
