// The system's own dialogs. Each is undefined in a browser.

import { invoke } from "@tauri-apps/api/core";
import { isDesktop } from "./desktop";

/** Gives the file's path, relative if it is inside the project, or null if the user cancels. */
export const pickFile: ((title: string) => Promise<string | null>) | undefined = isDesktop
  ? (title) => invoke("pick_file", { title })
  : undefined;
