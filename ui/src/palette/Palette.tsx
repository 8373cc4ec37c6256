import { ChevronDown, Search } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { typesOf, useCatalog } from "../catalog/store";
import { useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { useText } from "../i18n/language";
import { appendStep } from "./adding";
import { PaletteItem } from "./PaletteItem";
import { searchSteps } from "./search";
import "./palette.css";

const CATEGORIES = ["input", "transform", "flow", "output", "run", "control", "condition", "task", "built-in"] as const;

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  if (event.nativeEvent.isComposing || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
  event.preventDefault();
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, [open] > .palette-item")];
  stops[stops.indexOf(event.target as HTMLElement) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
}

export function Palette() {
  const text = useText().palette;
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  const types = useCatalog((catalog) => typesOf(catalog, kind));
  const hasDocument = useDocument((state) => state.path !== undefined);
  const [query, setQuery] = useState("");
  const [folded, setFolded] = useState<Partial<Record<string, boolean>>>({});
  const matches = searchSteps(types, query);
  const best = query.trim() ? matches.toSorted((a, b) => a.rank - b.rank)[0] : undefined;

  function onSearchKey(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && best) appendStep(best.type);
    if (event.key === "Enter" || event.key === "Escape") setQuery("");
  }

  return (
    <section className="pane palette" aria-label={words.palette} inert={!hasDocument} onKeyDown={moveFocus}>
      <label className="palette-search">
        <Search size={13} />
        <input
          className="input"
          aria-label={words.search}
          placeholder={words.search}
          value={query}
          spellCheck={false}
          data-own-undo
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={onSearchKey}
        />
      </label>
      <div className="scroll side-list">
        {CATEGORIES.map((category) => {
          const inCategory = matches.filter((match) => match.type.category === category);
          return (
            inCategory.length > 0 && (
              <details
                key={category}
                open={query !== "" || !folded[category]}
                onToggle={({ currentTarget: { open } }) =>
                  query === "" && setFolded((all) => ({ ...all, [category]: !open }))
                }
              >
                <summary>
                  <h3>{text.categories[category]}</h3>
                  <ChevronDown size={12} />
                </summary>
                {inCategory.map((match) => (
                  <PaletteItem key={match.type.type} match={match} best={match === best} />
                ))}
              </details>
            )
          );
        })}
        {matches.length === 0 && query && <p>{words.noMatch}</p>}
      </div>
    </section>
  );
}
