// The system's own dialogs. Each is undefined in a browser.

import { invoke } from "@tauri-apps/api/core";
import { isDesktop } from "./desktop";

/** Gives the file's path, relative if it is inside the project, or null if the user cancels. */
export const pickFile: ((title: string) => Promise<string | null>) | undefined = isDesktop
  ? (title) => invoke("pick_file", { title })
  : undefined;

/** Asks with two or three buttons, of which the last cancels. Gives the index of the one pressed. */
export const askNatively: ((title: string, message: string, buttons: string[]) => Promise<number>) | undefined =
  isDesktop ? (title, message, buttons) => invoke("ask", { title, message, buttons }) : undefined;
