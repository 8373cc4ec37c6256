import { create } from "zustand";
import type { Language } from "../generated/api";
import { TEXTS, type Text } from "./texts";

const STORAGE_KEY = "samovar.language";

function initialLanguage(): Language {
  const wanted = localStorage.getItem(STORAGE_KEY) ?? navigator.language;
  return wanted.toLowerCase().startsWith("zh") ? "zh" : "en";
}

export const useLanguage = create<Language>(initialLanguage);

export function setLanguage(language: Language): void {
  localStorage.setItem(STORAGE_KEY, language);
  useLanguage.setState(language, true);
}

export function useText(): Text {
  return TEXTS[useLanguage()];
}

/** The texts, for code outside a component. */
export function currentText(): Text {
  return TEXTS[useLanguage.getState()];
}
