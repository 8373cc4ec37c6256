import { create } from "zustand";
import { useDocument } from "../document/store";
import { useProject } from "../project/store";

/** State that each document of the project has for itself, and that lasts while another is shown. */
export function perDocument<T extends object>(empty: T) {
  const useAll = create<ReadonlyMap<string, T>>(() => new Map());
  const useActive = create<T>(() => empty);
  const get = (path: string | undefined) => (path === undefined ? undefined : useAll.getState().get(path)) ?? empty;
  const set = (path: string, value: T) => useAll.setState((all) => new Map(all).set(path, value), true);

  const mirror = () => useActive.setState(get(useDocument.getState().path), true);
  useAll.subscribe(mirror);
  useDocument.subscribe(mirror);
  useProject.subscribe(({ tree }, before) => {
    if (tree?.root !== before.tree?.root) useAll.setState(new Map(), true);
  });
  return { useAll, useActive, get, set };
}
