import { create } from "zustand";
import { call } from "../backend/call";
import type { ImportedFile } from "../generated/api";
import { useProject } from "../project/store";

interface ImportState {
  /** The path that the dialog starts with, while it is open. */
  path?: string;
  /** The last import's report. It outlives the dialog, since its documents are put right one by one. */
  files?: ImportedFile[];
  showsReport?: boolean;
}

export const useImport = create<ImportState>(() => ({}));

useProject.subscribe(({ tree }, before) => {
  if (tree?.root !== before.tree?.root) useImport.setState({}, true);
});

export function showImport(path: string | undefined): void {
  useImport.setState({ path, showsReport: false });
}

export function showReport(files = useImport.getState().files): void {
  useImport.setState({ path: undefined, files, showsReport: true });
}

/** Another tool's job, or what is likely a folder. A `.json` file may be a job or data, which only its text tells. */
export async function isImported(path: string): Promise<boolean> {
  return /\.json$/i.test(path) ? call("is_job", { path }) : /\.(ktr|kjb|hpl|hwf)$|\/[^./]+$/i.test(path);
}
