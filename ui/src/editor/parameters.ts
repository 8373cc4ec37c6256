import { useParameterNames } from "../document/parameters";
import { useEnvironment } from "../environments/store";
import { useProject } from "../project/store";

/** What `${...}` can be filled from: the document's parameters, then the variables of the environment and the project. */
export function useFillableNames(): string[] {
  const chosen = useEnvironment();
  const variables = useProject(({ tree }) => tree?.environments.find(({ name }) => name === chosen)?.variables);
  const shared = useProject(({ tree }) => tree?.variables);
  return [...new Set([...useParameterNames(), ...Object.keys({ ...variables, ...shared })])];
}
