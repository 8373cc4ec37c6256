// A choice that each project remembers, outside its files.

import { create } from "zustand";
import { lookUp } from "../backend/records";
import type { ProjectTree } from "../generated/api";
import { useProject } from "./store";

/** `resolve` gives the value in force, from what was last chosen, if anything. */
export function projectChoice<T>(name: string, resolve: (chosen: string | null, tree?: ProjectTree) => T) {
  const storageKey = (root: string) => `samovar.${name}:${root}`;
  const useChoiceByRoot = create<Record<string, string>>(() => ({}));
  const valueOf = (tree: ProjectTree | undefined, choices: Record<string, string>) =>
    resolve(tree ? (lookUp(choices, tree.root) ?? localStorage.getItem(storageKey(tree.root))) : null, tree);

  function useValue(): T {
    const choices = useChoiceByRoot();
    return useProject(({ tree }) => valueOf(tree, choices));
  }

  return {
    useValue,
    current: () => valueOf(useProject.getState().tree, useChoiceByRoot.getState()),
    onChange: (listener: () => void) => {
      useProject.subscribe(listener);
      useChoiceByRoot.subscribe(listener);
    },
    choose: (value: string) => {
      const root = useProject.getState().tree?.root;
      if (root === undefined) return;
      localStorage.setItem(storageKey(root), value);
      useChoiceByRoot.setState({ [root]: value });
    },
  };
}
