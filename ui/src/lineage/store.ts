import { create } from "zustand";

/** For the field that was clicked: each step that it came through, with the fields there that it is made from. */
export const useLineage = create<Record<string, string[]>>(() => ({}));
