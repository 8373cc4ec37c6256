// The environment that every check, preview and run is given. Each project remembers its own, outside its files.

import { create } from "zustand";
import { lookUp } from "../backend/records";
import type { ProjectTree } from "../generated/api";
import { useProject } from "../project/store";

const storageKey = (root: string) => `samovar.environment:${root}`;

const useChoiceByRoot = create<Record<string, string>>(() => ({}));

/** An environment that has left the project gives way to the default. */
function environmentOf(tree: ProjectTree | undefined, choices: Record<string, string>): string | undefined {
  if (!tree) return undefined;
  const chosen = lookUp(choices, tree.root) ?? localStorage.getItem(storageKey(tree.root));
  return tree.environments.find(({ name }) => name === chosen)?.name ?? tree.default_environment;
}

export function useEnvironment(): string | undefined {
  const choices = useChoiceByRoot();
  return useProject(({ tree }) => environmentOf(tree, choices));
}

export function currentEnvironment(): string | undefined {
  return environmentOf(useProject.getState().tree, useChoiceByRoot.getState());
}

export function onEnvironmentChange(listener: () => void): void {
  useProject.subscribe(listener);
  useChoiceByRoot.subscribe(listener);
}

/** Empty text chooses none. */
export function chooseEnvironment(name: string): void {
  const root = useProject.getState().tree?.root;
  if (root === undefined) return;
  localStorage.setItem(storageKey(root), name);
  useChoiceByRoot.setState({ [root]: name });
}
