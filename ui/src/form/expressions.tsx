import { ArrowDownWideNarrow, ArrowUpNarrowWide } from "lucide-react";
import { Combobox } from "../controls/Combobox";
import { IconButton } from "../controls/IconButton";
import { useParameterNames } from "../document/parameters";
import { CodeEditor } from "../editor/CodeEditor";
import { quoteName } from "../editor/completion";
import { useText } from "../i18n/language";
import { asText, type WidgetProps } from "./schema";
import { fieldsFor, useInvalid, useScope, useSuggestions } from "./scope";

export function FormulaWidget({ value, onChange, at, label, placeholder }: WidgetProps) {
  const fields = fieldsFor("field", useScope());
  return (
    <CodeEditor
      label={label}
      placeholder={placeholder}
      invalid={useInvalid(at)}
      names={{ fields, tables: [], parameters: useParameterNames() }}
      value={asText(value)}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}

export function SqlWidget({ value, onChange, at, label }: WidgetProps) {
  const scope = useScope();
  // The sibling setting `tables` gives the inputs other names, in their order.
  const aliases = [scope.settings.tables ?? []].flat().map(asText);
  const inputs = scope.inputs.map((input, index) => ({ ...input, name: aliases[index] ?? input.name }));
  return (
    <CodeEditor
      tall
      label={label}
      placeholder={inputs[0] && `select * from ${quoteName(inputs[0].name)}`}
      invalid={useInvalid(at)}
      names={{ fields: [], tables: inputs, parameters: useParameterNames() }}
      value={asText(value)}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}

const SORT_KEY = /^(.*?)(\s+(?:asc|desc))?(\s+nulls\s+(?:first|last))?\s*$/is;

/** The key is plain text, such as `amount desc nulls last`. The button only edits its direction. */
export function SortKeyWidget({ value, onChange, at, label, placeholder }: WidgetProps) {
  const text = useText().form;
  const typed = asText(value);
  const [, key = "", direction = "", nulls = ""] = SORT_KEY.exec(typed) ?? [];
  const descending = /desc/i.test(direction);
  return (
    <div className="inline">
      <Combobox
        className="mono"
        aria-label={label}
        aria-invalid={useInvalid(at)}
        placeholder={placeholder}
        value={typed}
        suggestions={useSuggestions("sort-key")}
        onChange={(changed) => onChange(changed || undefined)}
        onPick={(field) => onChange(quoteName(field) + direction + nulls)}
      />
      <IconButton
        icon={descending ? ArrowDownWideNarrow : ArrowUpNarrowWide}
        label={descending ? text.descending : text.ascending}
        disabled={!key}
        onClick={() => onChange(key + (descending ? "" : " desc") + nulls)}
      />
    </div>
  );
}
