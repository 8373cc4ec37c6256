import { create } from "zustand";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const STORAGE_KEY = "samovar.theme";

export const useTheme = create<Theme>(
  () => THEMES.find((theme) => theme === localStorage.getItem(STORAGE_KEY)) ?? "system",
);

export function setTheme(theme: Theme): void {
  localStorage.setItem(STORAGE_KEY, theme);
  useTheme.setState(theme, true);
}

/** Keeps `data-theme` on the page's root, which picks the tokens. */
export function followTheme(): void {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const theme = useTheme.getState();
    const system = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = theme === "system" ? system : theme;
  };
  apply();
  useTheme.subscribe(apply);
  systemIsDark.addEventListener("change", apply);
}
