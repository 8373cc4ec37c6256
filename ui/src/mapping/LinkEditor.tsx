import { ArrowRight, Unlink } from "lucide-react";
import { useState } from "react";
import { isSameName } from "../connections/project";
import { Combobox } from "../controls/Combobox";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import type { End, Ends } from "./links";

interface Props {
  column: End;
  ends: Ends;
  onLink: (field: string | undefined) => void;
  /** Given for a table that is still to be created. */
  onRename?: (name: string, field: string) => void;
}

/** The picked column's line, for the keyboard. What is typed reaches the document only once it is a field's name. */
export function LinkEditor({ column, ends, onLink, onRename }: Props) {
  const text = useText().form;
  const words = text.mapping;
  const [typedField, setTypedField] = useState<string>();
  const [typedName, setTypedName] = useState<string>();
  const name = typedName?.trim() ?? column.name;
  const isTaken = ends.columns.some((other) => other !== column && isSameName(other.name, name));

  function rename() {
    if (name && name !== column.name && !isTaken && column.field !== undefined) onRename?.(name, column.field);
    setTypedName(undefined);
  }

  return (
    <div className="link-editor">
      <Combobox
        className="mono"
        aria-label={words.fieldFor(column.name)}
        aria-invalid={column.state === "missing"}
        placeholder={words.chooseField}
        value={typedField ?? column.field ?? ""}
        suggestions={ends.fields.map((field) => ({ value: field.name, hint: field.type }))}
        onChange={(typed) => {
          const isField = ends.fields.some((field) => field.name === typed);
          setTypedField(isField ? undefined : typed);
          if (isField) onLink(typed);
        }}
        onBlur={() => {
          if (typedField === "" && column.byHand) onLink(undefined);
          setTypedField(undefined);
        }}
      />
      <ArrowRight size={14} />
      <input
        className="input mono"
        aria-label={words.columnName}
        aria-invalid={isTaken}
        value={typedName ?? column.name}
        readOnly={!onRename}
        spellCheck={false}
        data-applies-on-blur
        data-own-undo={typedName !== undefined || undefined}
        onChange={({ target }) => setTypedName(target.value)}
        onBlur={rename}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === "Enter" && !nativeEvent.isComposing && !isTaken) rename();
          if (key === "Escape") setTypedName(undefined);
        }}
      />
      <IconButton icon={Unlink} label={words.unlink} disabled={!column.byHand} onClick={() => onLink(undefined)} />
      {isTaken && <p className="problem-note error">{text.duplicateKey}</p>}
    </div>
  );
}
