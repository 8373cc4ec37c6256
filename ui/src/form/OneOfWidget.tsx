import { useState } from "react";
import { isRecord, lookUp } from "../backend/records";
import { Hint } from "../controls/Prose";
import type { WidgetProps } from "./schema";
import { useInvalid } from "./scope";
import { Widget } from "./Widget";

/** An object that holds one of its properties: which one, and then its value. */
export function OneOfWidget({ schema: { properties = {} }, value, onChange, at, label }: WidgetProps) {
  const record = isRecord(value) ? value : {};
  // A choice that has no value yet leaves nothing in the document.
  const [picked, setPicked] = useState("");
  const key = Object.keys(record)[0] ?? picked;
  const chosen = lookUp(properties, key);

  function set(name: string, item: unknown) {
    setPicked(name);
    onChange(item === undefined ? undefined : { [name]: item });
  }

  return (
    <>
      <select
        className="input"
        aria-label={label}
        aria-invalid={useInvalid(at) && !chosen}
        value={key}
        onChange={({ target }) => {
          const type = lookUp(properties, target.value)?.type;
          set(target.value, type === "boolean" ? true : type === "object" ? {} : undefined);
        }}
      >
        {!chosen && <option>{key}</option>}
        {Object.entries(properties).map(([name, { title }]) => (
          <option key={name} value={name}>
            {title ?? name}
          </option>
        ))}
      </select>
      {chosen && chosen.type !== "boolean" && (
        <Widget
          key={key}
          schema={chosen}
          value={lookUp(record, key)}
          onChange={(item) => set(key, item)}
          at={`${at}/${key}`}
          label={chosen.title ?? key}
        />
      )}
      <Hint text={chosen?.description} />
    </>
  );
}
