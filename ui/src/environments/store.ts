// The environment that every check, preview and run is given. Choosing empty text chooses none.

import { projectChoice } from "../project/choice";

export const {
  useValue: useEnvironment,
  current: currentEnvironment,
  onChange: onEnvironmentChange,
  choose: chooseEnvironment,
} = projectChoice(
  "environment",
  // One that has left the project gives way to the default.
  (chosen, tree) => tree?.environments.find(({ name }) => name === chosen)?.name ?? tree?.default_environment,
);
