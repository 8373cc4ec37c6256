import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { usesOf } from "./names";

const WAVY = Decoration.mark({ class: "unknown-name" });

export const setUnknownNames = StateEffect.define<string[]>();

/** Underlines the names that the check does not know. */
export const unknownNames = StateField.define<string[]>({
  create: () => [],
  update: (names, { effects }) => effects.findLast((effect) => effect.is(setUnknownNames))?.value ?? names,
  provide: (field) =>
    EditorView.decorations.compute([field, "doc"], (state) =>
      Decoration.set(usesOf(state.field(field), state.doc.toString()).map(({ from, to }) => WAVY.range(from, to))),
    ),
});
