import { create } from "zustand";
import { call } from "../backend/call";
import type { Kind } from "../document/drawing";
import type { Problem, ProjectTree } from "../generated/api";

interface ProjectState {
  /** Undefined until the project is loaded. A new object after each refresh. */
  tree?: ProjectTree;
  /** Why the project, or the document at `path`, could not be opened. */
  failure?: { path?: string; problems: Problem[] };
  /** Whether the first document has been opened, or found missing. */
  ready: boolean;
  /** The kind of document that the dialog for a new one is open for. */
  naming?: Kind;
}

export const useProject = create<ProjectState>(() => ({ ready: false }));

export async function refreshProject(): Promise<ProjectTree> {
  const tree = await call("project", {});
  useProject.setState({ tree });
  return tree;
}

export function setNaming(naming: Kind | undefined): void {
  useProject.setState({ naming });
}
