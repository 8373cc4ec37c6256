// The engine that every check, preview and run is given.

import type { RunEngine } from "../generated/api";
import { projectChoice } from "../project/choice";

export const ENGINES: RunEngine[] = ["local", "spark"];

export const {
  useValue: useEngine,
  current: currentEngine,
  onChange: onEngineChange,
  choose: chooseEngine,
} = projectChoice("engine", (chosen) => ENGINES.find((engine) => engine === chosen) ?? "local");
