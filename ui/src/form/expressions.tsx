import { ArrowDownWideNarrow, ArrowUpNarrowWide } from "lucide-react";
import { isRecord } from "../backend/records";
import { Combobox } from "../controls/Combobox";
import { IconButton } from "../controls/IconButton";
import { CodeEditor } from "../editor/CodeEditor";
import { quoteName } from "../editor/completion";
import { SQL_FUNCTIONS } from "../editor/functions";
import { useFillableNames } from "../editor/parameters";
import { useText } from "../i18n/language";
import { useDatabaseColumns, useDatabaseTables } from "./database";
import { asText, type WidgetProps } from "./schema";
import { fieldsFor, unknownNamesAt, useInvalid, useScope } from "./scope";
import { useSuggestions } from "./suggestions";

export function FormulaWidget({ schema, value, onChange, at, label, placeholder }: WidgetProps) {
  const scope = useScope();
  // A database has functions of its own.
  const isForDatabase = schema["x-template"] === true && scope.settings.connection !== undefined;
  const entering = fieldsFor("field", scope);
  // In a list of formulas, each may use the fields that those above it make.
  const keys = Object.keys(isRecord(scope.settings.fields) ? scope.settings.fields : {});
  const above = keys.slice(
    0,
    Math.max(
      keys.findIndex((key) => at === `fields/${key}`),
      0,
    ),
  );
  const made = scope.output.filter(({ name }) => above.includes(name) && !entering.some((each) => each.name === name));
  const fields = useDatabaseColumns(at, isForDatabase) ?? [...entering, ...made];
  const functions = isForDatabase ? [] : SQL_FUNCTIONS;
  return (
    <CodeEditor
      label={label}
      placeholder={placeholder}
      invalid={useInvalid(at)}
      unknown={unknownNamesAt(at, scope)}
      names={{ fields, functions, tables: [], parameters: useFillableNames() }}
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
  const tables = useDatabaseTables(at, true).map(({ name }) => ({ name, fields: [] }));
  return (
    <CodeEditor
      lines={3}
      label={label}
      invalid={useInvalid(at)}
      names={{ fields, tables, parameters: useFillableNames() }}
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
      unknown={unknownNamesAt(at, scope)}
      names={{ fields: [], tables: inputs, functions: SQL_FUNCTIONS, parameters: useFillableNames() }}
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
