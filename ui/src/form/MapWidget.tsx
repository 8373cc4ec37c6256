import { lookUp } from "../backend/records";
import { Combobox } from "../controls/Combobox";
import { useText } from "../i18n/language";
import { BLANK_ENTRY, isDuplicate, retyped, settled, useEntries, withPasted } from "./entries";
import { RowList } from "./RowList";
import { asText, type WidgetProps } from "./schema";
import { isWithin, useScope } from "./scope";
import { useSuggestions } from "./suggestions";
import { Widget } from "./Widget";

/** About what half a row shows. */
const SHORT_TEXT = 16;

/** An object with keys of the user's choice, in the user's order. */
export function MapWidget({ schema, value, onChange, at, required }: WidgetProps) {
  const text = useText().form;
  const values = typeof schema.additionalProperties === "object" ? schema.additionalProperties : {};
  const keyFormat = schema.propertyNames?.format;
  const suggestions = useSuggestions(schema.propertyNames ?? {}, at);
  const { problems } = useScope();
  const [entries, setEntries] = useEntries(value, onChange, {
    emptyValue: values.format === "cast" ? "string" : "",
    // A formula step can do without its fields, but seldom does.
    startWithRow: required || (at === "fields" && values.format === "formula"),
  });

  const valueNames = {
    formula: text.formula,
    cast: text.type,
    field: text.field,
    "right-field": text.rightField,
    "database-column": text.tableColumn,
  };
  const valueName = lookUp(valueNames, values.format ?? "") ?? text.value;
  const fieldName = values.format === "right-field" ? text.leftField : text.field;
  const keyName = keyFormat === "database-column" ? text.tableColumn : keyFormat ? fieldName : text.name;
  const isPlain = values.type === "string" && !values.format && !values.oneOf;
  const isLong =
    isPlain && entries.some((entry) => Math.max(entry.typed.length, asText(entry.value).length) > SHORT_TEXT);
  return (
    <RowList rows={entries} onChange={setEntries} blank={BLANK_ENTRY}>
      {(entry, change) => {
        const entryAt = `${at}/${entry.key ?? ""}`;
        const duplicate = isDuplicate(entries, entry);
        const stacked = values.format === "formula";
        const faulty = !stacked && problems.some((each) => each.severity === "error" && isWithin(each, entryAt));
        return (
          <div className={stacked || isLong ? "entry stacked" : "entry"}>
            <Combobox
              className="mono"
              aria-label={keyName}
              aria-invalid={duplicate || faulty}
              placeholder={keyName}
              value={entry.typed}
              suggestions={suggestions.filter((suggestion) => !isDuplicate(entries, entry, suggestion.value))}
              onChange={(typed) => change(retyped(entries, entry, typed))}
              onPaste={(event) => {
                const pasted = entry.typed === "" && withPasted(entries, entry, event.clipboardData.getData("text"));
                if (!pasted) return;
                event.preventDefault();
                setEntries(pasted);
              }}
              onBlur={() => change(settled(entry))}
            />
            <Widget
              schema={values}
              value={entry.value}
              onChange={(item) => change({ ...entry, value: item })}
              at={entryAt}
              label={valueName}
              placeholder={values.format === "cast" ? "string" : values.oneOf ? text.choose : valueName}
            />
            {duplicate && <p className="problem-note error">{text.duplicateKey}</p>}
          </div>
        );
      }}
    </RowList>
  );
}
