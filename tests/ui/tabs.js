import { ORDERS, projectWith } from "./pipelines.js";

export const OTHER = "other.pipeline.yaml";

export const TWO_PIPELINES = {
  ...projectWith([ORDERS]),
  [OTHER]: { version: 1, steps: [{ ...ORDERS, name: "elsewhere" }] },
};

/** What a user does with the tabs, and with the bar and the questions about their files. */
export function tabsOf(page) {
  const bar = page.getByRole("navigation", { name: "Open documents" });
  const paths = (selector) => bar.locator(selector).evaluateAll((tabs) => tabs.map((tab) => tab.dataset.path));
  const fileBar = page.locator(".file-bar");
  return {
    fileBar,
    description: page.getByRole("textbox", { name: "Description" }),
    openTabs: () => paths(".document-tab"),
    unsavedTabs: () => paths(".document-tab:has(.dirty-mark)"),
    tab: (name) => bar.getByRole("link", { name }),
    choose: (name) => fileBar.getByRole("button", { name, exact: true }).click(),
    answer: (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click(),
  };
}
