import { NodeResizeControl, type NodeProps } from "@xyflow/react";
import { memo, useEffect, useRef } from "react";
import { changeNotes } from "../document/notes";
import { edit, useDocument } from "../document/store";
import { useText } from "../i18n/language";
import type { NoteNode } from "./graph";
import { editNote, useEditedNote } from "./noting";
import { focusCanvas } from "./viewport";

export const NoteCard = memo(function NoteCard({ data: { index }, selected }: NodeProps<NoteNode>) {
  const text = useText().canvas;
  const content = useDocument((state) => state.drawing.notes?.[index]?.text ?? "");
  const isEdited = useEditedNote((edited) => edited === index);
  return (
    <div className="note" onDoubleClick={() => editNote(index)}>
      {isEdited ? (
        <NoteEditor index={index} content={content} />
      ) : (
        <p data-empty={!content || undefined}>{content || text.emptyNote}</p>
      )}
      {selected && <NodeResizeControl className="note-corner" minWidth={96} minHeight={40} />}
    </div>
  );
});

function NoteEditor({ index, content }: { index: number; content: string }) {
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    box.current?.focus({ preventScroll: true });
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, []);
  return (
    <textarea
      ref={box}
      className="nodrag nopan nowheel"
      aria-label={useText().canvas.note}
      value={content}
      spellCheck={false}
      onChange={({ target }) =>
        edit((drawing) => changeNotes(drawing, (_note, at) => (at === index ? { text: target.value } : undefined)), {
          group: box,
        })
      }
      onBlur={() => editNote(undefined)}
      onKeyDown={(event) => {
        if (event.key === "Escape" && !event.nativeEvent.isComposing) focusCanvas();
      }}
    />
  );
}
