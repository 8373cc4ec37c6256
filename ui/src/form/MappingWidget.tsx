import { useState } from "react";
import { isRecord, orderedRecord } from "../backend/records";
import { ColumnMapping } from "../hive/ColumnMapping";
import { useText } from "../i18n/language";
import { useDatabaseColumns } from "./database";
import { MapWidget } from "./MapWidget";
import { ChoiceWidget } from "./scalars";
import type { Schema, WidgetProps } from "./schema";
import { fieldsFor, useScope } from "./scope";

/** The choice that stands for a map of column to field. It never reaches the document. */
const BY_HAND = "by-hand";

const COLUMN_TO_FIELD: Schema = {
  type: "object",
  propertyNames: { format: "database-column" },
  additionalProperties: { type: "string", format: "field" },
};

/** How an output's columns are filled: by name, by position, or each from a chosen field. */
export function MappingWidget(props: WidgetProps) {
  const { schema, value, onChange, at } = props;
  const text = useText().form;
  const scope = useScope();
  const columns = useDatabaseColumns(at, true) ?? scope.output;
  // All the columns of a Hive table must be filled, so they are listed rather than added one by one.
  const fixed = scope.hive?.columns;
  // A map with no entries yet leaves the setting unset.
  const [startedByHand, setStartedByHand] = useState(false);
  const byHand = isRecord(value) || (startedByHand && value === undefined);

  function choose(choice: unknown) {
    const fields = fieldsFor("field", scope).map(({ name }) => name);
    const namesakes = (columns.length > 0 ? columns.map(({ name }) => name) : fields).flatMap((column) => {
      const field = fields.find((name) => name.toLowerCase() === column.toLowerCase());
      return field === undefined ? [] : [[column, field] as const];
    });
    setStartedByHand(choice === BY_HAND && namesakes.length === 0);
    onChange(choice !== BY_HAND ? choice : namesakes.length > 0 ? orderedRecord(namesakes) : undefined);
  }

  const oneOf = [
    { const: "by-name", title: text.byName },
    { const: "by-position", title: text.byPosition },
    { const: BY_HAND, title: text.byHand },
  ];
  return (
    <>
      <ChoiceWidget
        {...props}
        schema={{ oneOf, default: schema.default ?? "by-name" }}
        value={byHand ? BY_HAND : value}
        onChange={choose}
      />
      {byHand && fixed && (
        <ColumnMapping
          {...props}
          columns={fixed}
          onChange={(changed) => {
            setStartedByHand(changed === undefined);
            onChange(changed);
          }}
        />
      )}
      {byHand && !fixed && <MapWidget {...props} schema={COLUMN_TO_FIELD} keyLabel={text.column} required />}
    </>
  );
}
