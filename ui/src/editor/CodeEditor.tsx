import { Annotation } from "@codemirror/state";
import { EditorView, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, type CSSProperties } from "react";
import type { Names } from "./completion";
import { editing, type Syntax } from "./extensions";
import { setUnknownNames, unknownNames } from "./underline";
import "./editor.css";

/** Marks a change that came from the document, such as an undo, and so must not be reported back. */
const fromOutside = Annotation.define<boolean>();

interface Props {
  value: string;
  onChange: (value: string) => void;
  label: string;
  syntax?: Syntax;
  names: Names;
  placeholder?: string;
  /** The least height. The editor grows with its text. */
  lines?: number;
  invalid?: boolean;
  /** The names to underline. */
  unknown?: string[];
}

export function CodeEditor({
  value,
  onChange,
  label,
  syntax = "sql",
  names,
  placeholder = "",
  lines = 1,
  invalid,
  unknown = [],
}: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => ({ value, onChange, names }));

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: host.current ?? undefined,
      doc: latest().value,
      extensions: [
        editing(syntax, () => latest().names, host.current),
        unknownNames,
        showPlaceholder(placeholder),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          const typed = docChanged && !transactions.some((transaction) => transaction.annotation(fromOutside));
          if (typed) latest().onChange(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, syntax, placeholder]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    const insert = editor.state.toText(value);
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert },
      selection: { anchor: insert.length },
      annotations: fromOutside.of(true),
    });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (editor && editor.state.field(unknownNames).join() !== unknown.join()) {
      editor.dispatch({ effects: setUnknownNames.of(unknown) });
    }
  }, [unknown]);

  return (
    <div ref={host} className="code-editor" style={{ "--lines": lines } as CSSProperties} data-invalid={invalid} />
  );
}
