import { lookUp, withKey } from "../backend/records";
import { useControls } from "../catalog/store";
import { focusedTextControl } from "../controls/focus";
import type { Settings } from "../document/edits";
import { MAIN_PORT } from "../document/hops";
import { edit, useDocument } from "../document/store";
import type { Scope } from "../form/scope";
import { SettingsForm } from "../form/SettingsForm";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { fieldsAt, useOutline } from "../problems/outline";

/** The document's own settings: speed, error limit and the like. */
export function RunControls({ problems }: { problems: Problem[] }) {
  const text = useText().document;
  const schema = useControls();
  const drawing = useDocument((state) => state.drawing);
  const outline = useOutline((state) => state.steps);
  const keys = Object.keys(schema.properties ?? {});
  const setSettings = (settings: Settings) =>
    edit((current) => keys.reduce((changed, key) => withKey(changed, key, lookUp(settings, key)), current), {
      group: focusedTextControl(),
    });
  // A control that names a field, such as the restore column, means one that the pipeline reads.
  const sources = drawing.steps.filter((step) => step.inputs.length === 0);
  const fields = sources.flatMap(({ name }) => fieldsAt(outline, { step: name, port: MAIN_PORT }));
  const scope: Scope = {
    inputs: [{ name: "", fields }],
    output: fields,
    problems,
    settings: Object.fromEntries(Object.entries(drawing).filter(([key]) => keys.includes(key))),
    setSettings,
  };
  return (
    <section className="inspector-section">
      <h3>{text.controls}</h3>
      <SettingsForm schema={schema} scope={scope} />
    </section>
  );
}
