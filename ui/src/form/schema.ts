/** The part of JSON Schema that steps use for their settings. */
export interface Schema {
  type?: "string" | "boolean" | "integer" | "number" | "array" | "object";
  title?: string;
  description?: string;
  default?: unknown;
  examples?: unknown[];
  /** Picks a rich widget. */
  format?: string;
  oneOf?: { const?: unknown; title?: string; description?: string }[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  /** 1 makes the properties alternatives. */
  maxProperties?: number;
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  /** Marks SQL that goes to a database as it is written. */
  "x-template"?: boolean;
  /** Marks a `connection` that may also be Hive. */
  "x-hive"?: boolean;
  /** The values of its siblings with which a setting has a bearing. */
  "x-when"?: Record<string, string | string[]>;
  /** For a `database-column`, the setting that names its table, if not `table`. */
  "x-table"?: string;
  /** For a `source-table`, the roles of the connections that fit, and `warehouse` or `spatial` for the project's own tables. */
  "x-sources"?: string[];
  /** The settings that a new step starts with. */
  "x-initial"?: Record<string, unknown>;
  /** The designer's own mark on a setting that has no bearing now. It is shown only if it has a value or a problem. */
  irrelevant?: boolean;
  /** The designer's own mark on a DDL that can be run at once. */
  createsTable?: boolean;
}

/** What every widget takes. An undefined value is a setting that is not set. */
export interface WidgetProps {
  schema: Schema;
  value: unknown;
  onChange: (value: unknown) => void;
  /** The path in the settings, as problems give it: `keys/0`. */
  at: string;
  label: string;
  /** Set where no title stands beside the widget, as in the rows of a list. */
  placeholder?: string;
  required?: boolean;
}

/** A value as a text box shows it. YAML numbers and booleans may stand where text is expected. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function parameterReference(name: string): string {
  return `\${${name}}`;
}

/** The key of the first setting that has this format. */
export function settingOfFormat({ properties = {} }: Schema, format: string): string | undefined {
  return Object.keys(properties).find((key) => properties[key]?.format === format);
}

/** Whether a value is edited as one choice among its schema's properties. One that holds several shows them all. */
export function isOneOf(schema: Schema, value: unknown): boolean {
  return schema.maxProperties === 1 && Object.keys(value ?? {}).length <= 1;
}
