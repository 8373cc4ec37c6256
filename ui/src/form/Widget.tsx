import type { ComponentType } from "react";
import { ItemsWidget } from "../aggregates/ItemsWidget";
import { isRecord, lookUp } from "../backend/records";
import { TableWidget } from "../hive/TableWidget";
import { MappingWidget } from "../mapping/MappingWidget";
import { CqlWidget } from "../spatial/CqlWidget";
import { CastWidget } from "./CastWidget";
import { CronWidget } from "./CronWidget";
import { DocumentWidget } from "./DocumentWidget";
import { FormulaWidget, SortKeyWidget, SqlWidget } from "./expressions";
import { GridWidget } from "./GridWidget";
import { ListWidget } from "./ListWidget";
import { MapWidget } from "./MapWidget";
import { OneOfWidget } from "./OneOfWidget";
import { PathWidget } from "./PathWidget";
import { BooleanWidget, ChoiceWidget, NumberWidget, TextWidget } from "./scalars";
import { isOneOf, type WidgetProps } from "./schema";
import { ScriptWidget } from "./ScriptWidget";
import { Properties } from "./SettingsForm";
import { JsonWidget, LongTextWidget } from "./texts";

/** A new rich widget costs one line here. Formats that only offer values are in `useSuggestions`. */
const BY_FORMAT: Record<string, ComponentType<WidgetProps>> = {
  formula: FormulaWidget,
  sql: SqlWidget,
  "sort-key": SortKeyWidget,
  cast: CastWidget,
  grid: GridWidget,
  mapping: MappingWidget,
  script: ScriptWidget,
  text: LongTextWidget,
  json: JsonWidget,
  document: DocumentWidget,
  path: PathWidget,
  table: TableWidget,
  cql: CqlWidget,
  cron: CronWidget,
  aggregates: ItemsWidget,
};

/** A map or a grid that holds something else, such as `${parameter}`, is shown and kept as text. */
function hasOtherShape({ schema, value }: WidgetProps): boolean {
  if (value === undefined || value === null) return false;
  if (schema.format === "aggregates") return typeof value !== "object";
  return (schema.format === "grid" && !Array.isArray(value)) || (schema.type === "object" && !isRecord(value));
}

function widgetFor(props: WidgetProps): ComponentType<WidgetProps> {
  const { schema } = props;
  if (hasOtherShape(props)) return TextWidget;
  const rich = lookUp(BY_FORMAT, schema.format ?? "");
  if (rich) return rich;
  if (schema.oneOf) return ChoiceWidget;
  if (isOneOf(schema, props.value)) return OneOfWidget;
  switch (schema.type) {
    case "boolean":
      return BooleanWidget;
    case "integer":
    case "number":
      return NumberWidget;
    case "array":
      return ListWidget;
    case "object":
      return schema.properties ? Properties : MapWidget;
    default:
      return TextWidget;
  }
}

export function Widget(props: WidgetProps) {
  const Chosen = widgetFor(props);
  return <Chosen {...props} />;
}
