import { isRecord, withKey } from "../backend/records";
import { isSameName } from "../connections/project";
import { Combobox } from "../controls/Combobox";
import { asText, type WidgetProps } from "../form/schema";
import { fieldsFor, isWithin, useScope } from "../form/scope";
import type { DatabaseColumn } from "../generated/api";
import { useText } from "../i18n/language";
import "./hive.css";

/** Every column of a table with the field that fills it. One that is left blank goes by name. */
export function ColumnMapping({ columns, value, onChange, at }: WidgetProps & { columns: DatabaseColumn[] }) {
  const text = useText().hive;
  const scope = useScope();
  const fields = fieldsFor("field", scope).map(({ name, type }) => ({ value: name, hint: type }));
  const mapping = isRecord(value) ? value : {};
  const keys = Object.keys(mapping);
  const strays = keys.filter((key) => !columns.some(({ name }) => isSameName(name, key)));

  function set(key: string, field: string) {
    const changed = withKey(mapping, key, field || undefined);
    onChange(Object.keys(changed).length > 0 ? changed : undefined);
  }

  return (
    <div className="column-mapping">
      {[...columns, ...strays.map((name) => ({ name, declared: text.noSuchColumn }))].map(({ name, declared }) => {
        const key = keys.find((each) => isSameName(each, name));
        const namesake = fields.find((field) => isSameName(field.value, name))?.value;
        const isFaulty = scope.problems.some(
          (each) => each.severity === "error" && isWithin(each, `${at}/${key ?? name}`),
        );
        return (
          <div key={name} className="entry" title={`${name} ${declared}`}>
            <span>
              <code>{name}</code>
              <small>{declared}</small>
            </span>
            <Combobox
              className="mono"
              aria-label={text.fieldFor(name)}
              aria-invalid={isFaulty || (key === undefined && namesake === undefined)}
              placeholder={namesake ?? text.unmapped}
              value={key === undefined ? "" : asText(mapping[key])}
              suggestions={fields}
              onChange={(field) => set(key ?? name, field)}
            />
          </div>
        );
      })}
    </div>
  );
}
