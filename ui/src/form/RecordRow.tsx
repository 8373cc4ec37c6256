import { isRecord, lookUp, withKey } from "../backend/records";
import { bearsOn } from "./relevance";
import type { Schema, WidgetProps } from "./schema";
import { Widget } from "./Widget";

const isWide = ({ type, format = "" }: Schema) => type === "array" || ["formula", "sql", "path"].includes(format);

/**
 * An object in a list. Its first two settings stand side by side if they are short, and each other on a line of its
 * own, with its title.
 */
export function RecordRow({ schema, value, onChange, at, label }: WidgetProps) {
  const record = isRecord(value) ? value : {};
  const shown = Object.entries(schema.properties ?? {}).filter(
    ([key, property]) => (bearsOn(property, record) && !property.irrelevant) || lookUp(record, key) !== undefined,
  );
  const untitled = shown.slice(0, 2).some(([, property]) => isWide(property)) ? 1 : 2;
  return (
    <div className="record" role="group" aria-label={label} data-setting={at} data-untitled={untitled}>
      {shown.map(([key, property], index) => {
        const title = property.title ?? key;
        const item = lookUp(record, key);
        const chosen = property.oneOf?.find((choice) => choice.const === item);
        return (
          <div
            key={key}
            data-setting={`${at}/${key}`}
            data-wide={isWide(property) || undefined}
            title={`${title}\n${(chosen ?? property).description ?? ""}`}
          >
            {index >= untitled && <span>{title}</span>}
            <Widget
              schema={property}
              value={item}
              onChange={(changed) => onChange(withKey(record, key, changed))}
              at={`${at}/${key}`}
              label={title}
              placeholder={index < untitled ? title : undefined}
            />
          </div>
        );
      })}
    </div>
  );
}
