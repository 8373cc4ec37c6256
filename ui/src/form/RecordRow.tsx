import { isRecord, lookUp, withKey } from "../backend/records";
import { bearsOn } from "./relevance";
import type { WidgetProps } from "./schema";
import { Widget } from "./Widget";

/** An object in a list, with its first two settings side by side, and each other on a line below with its title. */
export function RecordRow({ schema, value, onChange, at, label }: WidgetProps) {
  const record = isRecord(value) ? value : {};
  const shown = Object.entries(schema.properties ?? {}).filter(
    ([key, property]) => bearsOn(property, record) || lookUp(record, key) !== undefined,
  );
  return (
    <div className="record" role="group" aria-label={label} data-setting={at}>
      {shown.map(([key, property], index) => {
        const title = property.title ?? key;
        const item = lookUp(record, key);
        const chosen = property.oneOf?.find((choice) => choice.const === item);
        return (
          <div key={key} data-setting={`${at}/${key}`} title={`${title}\n${(chosen ?? property).description ?? ""}`}>
            {index > 1 && <span>{title}</span>}
            <Widget
              schema={property}
              value={item}
              onChange={(changed) => onChange(withKey(record, key, changed))}
              at={`${at}/${key}`}
              label={title}
              placeholder={index > 1 ? undefined : title}
            />
          </div>
        );
      })}
    </div>
  );
}
