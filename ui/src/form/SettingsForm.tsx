// The one settings form. Everything that it shows comes from a step's JSON Schema.

import { Braces, RotateCcw, X } from "lucide-react";
import { isRecord, lookUp, withKey } from "../backend/records";
import { IconButton } from "../controls/IconButton";
import { Hint } from "../controls/Prose";
import { useParameterNames } from "../document/parameters";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { alignGrids } from "./gridColumns";
import { asText, parameterReference, type Schema, type WidgetProps } from "./schema";
import { isWithin, ScopeContext, useScope, type Scope } from "./scope";
import { Widget } from "./Widget";
import "./form.css";

export function SettingsForm({ schema, scope }: { schema: Schema; scope: Scope }) {
  const { settings, setSettings } = scope;
  return (
    <ScopeContext value={scope}>
      <Properties
        schema={schema}
        value={settings}
        at=""
        onChange={(changed) => setSettings(alignGrids(schema, settings, isRecord(changed) ? changed : {}))}
      />
    </ScopeContext>
  );
}

/** The settings of an object. Keys that the schema lacks are listed too, so that they can be removed. */
export function Properties({ schema, value, onChange, at }: Omit<WidgetProps, "label">) {
  const record = isRecord(value) ? value : {};
  const { properties = {}, required = [] } = schema;
  const pathOf = (key: string) => (at ? `${at}/${key}` : key);
  const set = (key: string, item: unknown) => {
    const changed = withKey(record, key, item);
    onChange(Object.keys(changed).length > 0 ? changed : undefined);
  };
  return (
    <div className="settings">
      {Object.entries(properties).map(([key, property]) => (
        <Setting
          key={key}
          schema={property}
          value={lookUp(record, key)}
          onChange={(item) => set(key, item)}
          at={pathOf(key)}
          label={property.title ?? key}
          required={required.includes(key)}
        />
      ))}
      {Object.keys(record)
        .filter((key) => !lookUp(properties, key))
        .map((key) => (
          <UnknownSetting key={key} at={pathOf(key)} value={record[key]} onRemove={() => set(key, undefined)} />
        ))}
    </div>
  );
}

function Setting(props: WidgetProps) {
  const { schema, value, onChange, at, label, required } = props;
  const text = useText().form;
  const [firstParameter = ""] = useParameterNames();
  const inner = Object.keys(schema.properties ?? {});
  const problems = useScope().problems.filter(
    (problem) => isWithin(problem, at) && !inner.some((key) => isWithin(problem, `${at}/${key}`)),
  );
  const isCheckbox = schema.type === "boolean" && typeof (value ?? false) === "boolean";
  return (
    <div className="setting" data-setting={at}>
      <div className="setting-title">
        {isCheckbox ? (
          <label className="checkbox">
            <input
              type="checkbox"
              checked={(value ?? schema.default) === true}
              onChange={({ target: { checked } }) =>
                onChange(!required && checked === (schema.default ?? false) ? undefined : checked)
              }
            />
            {label}
          </label>
        ) : (
          <span>{label}</span>
        )}
        {required && (
          <abbr className="required" title={text.required}>
            *
          </abbr>
        )}
        <span className="setting-tools">
          {isCheckbox && (
            <IconButton
              icon={Braces}
              label={text.useParameter}
              onClick={() => onChange(parameterReference(firstParameter))}
            />
          )}
          {!required && value !== undefined && (
            <IconButton icon={RotateCcw} label={text.reset} tabIndex={-1} onClick={() => onChange(undefined)} />
          )}
        </span>
      </div>
      {!isCheckbox && <Widget {...props} />}
      <ProblemNotes problems={problems} />
      <Hint text={schema.description} />
    </div>
  );
}

function UnknownSetting({ at, value, onRemove }: { at: string; value: unknown; onRemove: () => void }) {
  const text = useText().form;
  const problems = useScope().problems.filter((problem) => isWithin(problem, at));
  return (
    <div className="setting" data-setting={at}>
      <div className="setting-title">{at}</div>
      <div className="inline">
        <input className="input mono" aria-label={at} aria-invalid value={asText(value)} readOnly />
        <IconButton icon={X} label={text.remove} onClick={onRemove} />
      </div>
      {problems.length > 0 ? <ProblemNotes problems={problems} /> : <p className="hint">{text.unknownSetting}</p>}
    </div>
  );
}
