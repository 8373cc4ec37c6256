import { CodeEditor } from "../editor/CodeEditor";
import { useFillableNames } from "../editor/parameters";
import { asText, type WidgetProps } from "../form/schema";
import { unknownNamesAt, useInvalid, useScope } from "../form/scope";
import { useAttributes } from "./attributes";

/** A filter over the attributes of a spatial table. */
export function CqlWidget({ value, onChange, at, label }: WidgetProps) {
  return (
    <CodeEditor
      syntax="cql"
      lines={2}
      label={label}
      placeholder="INCLUDE"
      invalid={useInvalid(at)}
      unknown={unknownNamesAt(at, useScope())}
      names={{ fields: useAttributes(true), tables: [], parameters: useFillableNames() }}
      value={asText(value)}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}
