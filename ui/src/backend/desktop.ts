// The transport to the desktop shell, and what only a native window can do.

import { invoke, isTauri } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { getCurrentWindow } from "@tauri-apps/api/window";

export const isDesktop = isTauri();

export function invokeCall(name: string, args: unknown): Promise<string> {
  return invoke("call", { name, arguments: args });
}

/** `file` is the one that the program was started on. It is told once. */
export function knownProjects(): Promise<{ is_chosen: boolean; recent: string[]; file: string | null }> {
  return invoke("projects");
}

/** Switches to a recent project, or without `folder` to one from the native dialog. False if the user cancels. */
export function openProject(title: string, folder?: string): Promise<boolean> {
  return invoke("open_project", { title, folder });
}

export async function openSamples(): Promise<void> {
  await invoke("open_samples");
}

export interface NativeMenu {
  title: string;
  /** Null is a separator. The keys are only shown. */
  items: ({ id: string; title: string; keys?: string } | null)[];
}

export async function setMenus(menus: NativeMenu[]): Promise<void> {
  await invoke("set_menu", { menus });
}

export async function onMenuClick(handle: (id: string) => void): Promise<void> {
  await listen<string>("menu", ({ payload }) => handle(payload));
}

/** Only on Linux, whose webview tells the page nothing of a dropped file. */
export async function onFilesDropped(handle: (paths: string[], at: { x: number; y: number }) => void): Promise<void> {
  await listen<{ paths: string[]; position: { x: number; y: number } }>("tauri://drag-drop", ({ payload }) =>
    handle(payload.paths, payload.position),
  );
}

export async function guardWindowClose(mayClose: () => Promise<boolean>): Promise<void> {
  await getCurrentWindow().onCloseRequested(async (event) => {
    if (!(await mayClose())) event.preventDefault();
  });
}

export function destroyWindow(): Promise<void> {
  return getCurrentWindow().destroy();
}
