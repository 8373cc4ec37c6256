import { ArrowDownWideNarrow, ArrowUpNarrowWide } from "lucide-react";
import { Combobox } from "../controls/Combobox";
import { IconButton } from "../controls/IconButton";
import { useParameterNames } from "../document/parameters";
import { CodeEditor } from "../editor/CodeEditor";
import { quoteName } from "../editor/completion";
import { useText } from "../i18n/language";
import { useDatabaseColumns } from "./database";
import { asText, type WidgetProps } from "./schema";
import { fieldsFor, useInvalid, useScope } from "./scope";
import { useSuggestions } from "./suggestions";

export function FormulaWidget({ schema, value, onChange, at, label, placeholder }: WidgetProps) {
  const scope = useScope();
  const fields = useDatabaseColumns(at, schema["x-template"] === true) ?? fieldsFor("field", scope);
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

export function SqlWidget(props: WidgetProps) {
  return props.schema["x-template"] ? <DatabaseSql {...props} /> : <InputQuery {...props} />;
}

/** SQL that a database runs. It knows the step's inputs only as fields, not as tables. */
function DatabaseSql({ value, onChange, at, label }: WidgetProps) {
  const fields = [...fieldsFor("field", useScope()), ...(useDatabaseColumns(at, true) ?? [])];
  return (
    <CodeEditor
      lines={3}
      label={label}
      invalid={useInvalid(at)}
      names={{ fields, tables: [], parameters: useParameterNames() }}
      value={asText(value)}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}

function InputQuery({ value, onChange, at, label }: WidgetProps) {
  const scope = useScope();
  // The sibling setting `tables` gives the inputs other names, in their order.
  const aliases = [scope.settings.tables ?? []].flat().map(asText);
  const inputs = scope.inputs.map((input, index) => ({ ...input, name: aliases[index] ?? input.name }));
  return (
    <CodeEditor
      lines={9}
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
        suggestions={useSuggestions({ format: "sort-key" }, at)}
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
