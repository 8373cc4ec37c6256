import { create } from "zustand";

/** The path that the dialog starts with, while it is open. */
export const useImport = create<{ path?: string }>(() => ({}));

export function showImport(path: string | undefined): void {
  useImport.setState({ path });
}

/** Kettle's and Hop's files, and what is likely a folder. A `.json` file is more often data. */
export function isImported(path: string): boolean {
  return /\.(ktr|kjb|hpl|hwf)$|\/[^./]+$/i.test(path);
}
