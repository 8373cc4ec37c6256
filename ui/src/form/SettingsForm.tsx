// The one settings form. Everything that it shows comes from a JSON Schema: a step's, or that of the run controls.

import { Braces, Quote, RotateCcw, X } from "lucide-react";
import { isRecord, lookUp, withKey } from "../backend/records";
import { IconButton } from "../controls/IconButton";
import { Hint } from "../controls/Prose";
import { useParameterNames } from "../document/parameters";
import { CreateTable } from "../hive/CreateTable";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { alignGrids } from "./gridColumns";
import { ProposedWidget } from "./ProposedWidget";
import { bearsOn } from "./relevance";
import { asText, isOneOf, parameterReference, type Schema, type WidgetProps } from "./schema";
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
  const set = (key: string, item: unknown) => onChange(withKey(record, key, item));
  return (
    <div className="settings">
      {Object.entries(properties).map(([key, property]) => (
        <Setting
          key={key}
          schema={bearsOn(property, record) ? property : { ...property, irrelevant: true }}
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

/** A setting that is on or off: a boolean, or a group of settings whose presence has a meaning. */
function switchOf({ schema, value, required }: WidgetProps): { on: boolean; flipped: unknown } | undefined {
  if (schema.properties && !required && isRecord(value ?? {})) {
    return { on: isRecord(value), flipped: isRecord(value) ? undefined : {} };
  }
  if (schema.type !== "boolean" || typeof (value ?? false) !== "boolean") return undefined;
  // Unset, this one is neither on nor off: the step decides.
  if (!required && schema.default === undefined) return undefined;
  const on = (value ?? schema.default) === true;
  return { on, flipped: !required && on !== (schema.default ?? false) ? undefined : !on };
}

/** The paths below a setting that show their own problems. */
function innerSettings({ schema, value }: WidgetProps): string[] {
  if (schema.format === "aggregates") return [value ?? []].flat().map((_, index) => String(index));
  const properties = Object.entries(schema.properties ?? {});
  if (!isOneOf(schema, value)) return properties.map(([key]) => key);
  return properties.flatMap(([key, group]) => Object.keys(group.properties ?? {}).map((inner) => `${key}/${inner}`));
}

function Setting(props: WidgetProps) {
  const { schema, onChange, at, label, required } = props;
  const text = useText().form;
  const toggle = switchOf(props);
  const showsWidget = !toggle || (toggle.on && schema.properties !== undefined);
  const inner = showsWidget ? innerSettings(props) : [];
  const problems = useScope().problems.filter(
    (problem) => isWithin(problem, at) && !inner.some((key) => isWithin(problem, `${at}/${key}`)),
  );
  if (schema.irrelevant && props.value === undefined && problems.length === 0) return null;
  return (
    <div className="setting" data-setting={at}>
      <div className="setting-title">
        {toggle ? (
          <label className="checkbox">
            <input type="checkbox" checked={toggle.on} onChange={() => onChange(toggle.flipped)} />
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
        <SettingTools {...props} />
      </div>
      {toggle && <Hint text={schema.description} />}
      {showsWidget && (schema.type === "string" ? <ProposedWidget {...props} /> : <Widget {...props} />)}
      <ProblemNotes problems={problems} />
      {!toggle && !schema.oneOf && <Hint text={schema.description} />}
      {schema.createsTable && <CreateTable value={props.value} at={at} />}
    </div>
  );
}

/** Sets the values that a setting's own widget has no way to type. */
function SettingTools({ schema, value, onChange, required }: WidgetProps) {
  const text = useText().form;
  const [firstParameter = ""] = useParameterNames();
  const isFreeText = schema.type === "string" && !schema.format && !schema.oneOf && !schema.examples;
  return (
    <span className="setting-tools">
      {schema.type === "boolean" && typeof value !== "string" && (
        <IconButton
          icon={Braces}
          label={text.useParameter}
          onClick={() => onChange(parameterReference(firstParameter))}
        />
      )}
      {isFreeText && !required && (value ?? schema.default) !== "" && (
        <IconButton icon={Quote} label={text.setEmpty} onClick={() => onChange("")} />
      )}
      {!required && value !== undefined && (
        <IconButton icon={RotateCcw} label={text.reset} onClick={() => onChange(undefined)} />
      )}
    </span>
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
