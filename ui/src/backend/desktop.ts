// The transport to the desktop shell, and what only a native window can do.

import { invoke, isTauri } from "@tauri-apps/api/core";
import { getCurrentWindow } from "@tauri-apps/api/window";

export const isDesktop = isTauri();

export function invokeCall(name: string, args: unknown): Promise<string> {
  return invoke("call", { name, arguments: args });
}

/** Shows the native folder dialog and switches to that project. False if the user cancels. */
export function pickProject(title: string): Promise<boolean> {
  return invoke("open_project", { title });
}

export async function guardWindowClose(mayClose: () => Promise<boolean>): Promise<void> {
  await getCurrentWindow().onCloseRequested(async (event) => {
    if (!(await mayClose())) event.preventDefault();
  });
}
