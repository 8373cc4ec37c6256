import { create } from "zustand";
import { snap } from "../document/layout";
import { addNotes, selectionOf } from "../document/notes";
import { edit, useDocument } from "../document/store";
import { spotAtPointer } from "./viewport";

/** The note whose text is being typed. */
export const useEditedNote = create<number | undefined>(() => undefined);

export function editNote(index: number | undefined): void {
  useEditedNote.setState(index, true);
}

export function addNote(): void {
  const index = useDocument.getState().drawing.notes?.length ?? 0;
  edit((drawing) => addNotes(drawing, [{ text: "", ...snap(spotAtPointer()) }]), { select: selectionOf([], [index]) });
  editNote(index);
}
