import { lookUp } from "../backend/records";
import { Prose } from "../controls/Prose";
import { useDocument } from "../document/store";
import { asText, type Schema } from "../form/schema";
import type { StepType } from "../generated/api";
import { useText } from "../i18n/language";

/** A step's manual page: its ports, its other names, and every setting with its key in YAML and all its choices. */
export function StepHelp({ type }: { type: StepType }) {
  const text = useText();
  const words = text.inspector.help;
  const isPipeline = useDocument((state) => state.kind === "pipeline");
  return (
    <section className="inspector-section step-help" aria-label={words.title}>
      <dl>
        {type.aliases.length > 0 && (
          <div>
            <dt>{words.aliases}</dt>
            <dd>{type.aliases.join(" · ")}</dd>
          </div>
        )}
        {isPipeline && (
          <div>
            <dt>{words.inputs}</dt>
            <dd>{words.inputCount(type.inputs.min, type.inputs.max)}</dd>
          </div>
        )}
        {isPipeline && type.ports.length > 0 && (
          <div>
            <dt>{words.ports}</dt>
            {type.ports.map((port) => (
              <dd key={port}>
                <b>{lookUp(text.ports, port) ?? port}</b> {lookUp(words.portMeanings, port)}
              </dd>
            ))}
          </div>
        )}
      </dl>
      <SettingsHelp schema={type.schema} />
    </section>
  );
}

function SettingsHelp({ schema: { properties = {}, required = [] } }: { schema: Schema }) {
  const text = useText();
  return (
    <dl>
      {Object.entries(properties).map(([key, setting]) => (
        <div key={key}>
          <dt>
            {setting.title} <code>{key}</code>
            {required.includes(key) && <small>{text.form.required}</small>}
            {asText(setting.default) && <small>{text.inspector.help.byDefault(asText(setting.default))}</small>}
          </dt>
          <dd>
            <Prose text={setting.description ?? ""} />
          </dd>
          {setting.oneOf?.map((choice) => (
            <dd key={asText(choice.const)}>
              <b>{choice.title ?? asText(choice.const)}</b> <Prose text={choice.description ?? ""} />
            </dd>
          ))}
          {setting.properties && (
            <dd>
              <SettingsHelp schema={setting} />
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
