import { create } from "zustand";
import { call } from "../backend/call";
import type { Kind } from "../document/drawing";
import type { Problem, ProjectTree } from "../generated/api";

export type Naming = Kind | "copy";

interface ProjectState {
  /** Undefined until the project is loaded. A new object after each refresh. */
  tree?: ProjectTree;
  /** Why the project could not be opened. */
  failure?: Problem[];
  /** Whether the project's tabs have been opened, or there turned out to be no project. */
  ready: boolean;
  /** False in a window that was started without a project. */
  isChosen: boolean;
  /** The folders of the projects that the desktop app had open, latest first. */
  recent: string[];
  /** What the dialog for a new document is open for: an empty one of a kind, or a copy of the one in front. */
  naming?: Naming;
}

export const useProject = create<ProjectState>(() => ({ ready: false, isChosen: true, recent: [] }));

export async function refreshProject(): Promise<ProjectTree> {
  const tree = await call("project", {});
  useProject.setState({ tree });
  return tree;
}

export function setNaming(naming: Naming | undefined): void {
  useProject.setState({ naming });
}
