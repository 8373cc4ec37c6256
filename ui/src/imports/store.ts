import { create } from "zustand";
import { call } from "../backend/call";

/** The path that the dialog starts with, while it is open. */
export const useImport = create<{ path?: string }>(() => ({}));

export function showImport(path: string | undefined): void {
  useImport.setState({ path });
}

/** Another tool's job, or what is likely a folder. A `.json` file may be a job or data, which only its text tells. */
export async function isImported(path: string): Promise<boolean> {
  return /\.json$/i.test(path) ? call("is_job", { path }) : /\.(ktr|kjb|hpl|hwf)$|\/[^./]+$/i.test(path);
}
