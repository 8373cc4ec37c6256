import { lookUp } from "../backend/records";
import { NewConnectionButton } from "../connections/NewConnectionButton";
import { Combobox, type Suggestion } from "../controls/Combobox";
import { Hint } from "../controls/Prose";
import { useParameterNames } from "../document/parameters";
import { useText } from "../i18n/language";
import { asText, parameterReference, type WidgetProps } from "./schema";
import { useInvalid, useScope } from "./scope";
import { fieldSuggestions, ROLES, useSuggestions } from "./suggestions";
import { useDraft } from "./useDraft";

/** A text box cannot show a control character. Delimiters are often one, and take it as an escape too. */
function escapeControls(text: string): string {
  return text.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1));
}

/** A form may have hundreds of boxes for fields, so only the others watch the project and its databases. */
export function TextWidget(props: WidgetProps) {
  const scope = useScope();
  const { format } = props.schema;
  if (format !== undefined && !format.endsWith("field")) return <SuggestingBox {...props} />;
  return <TextBox {...props} suggestions={fieldSuggestions(format, scope)} />;
}

function SuggestingBox(props: WidgetProps) {
  const box = <TextBox {...props} suggestions={useSuggestions(props.schema, props.at)} />;
  const role = lookUp(ROLES, props.schema.format ?? "");
  if (!role) return box;
  return (
    <div className="inline">
      {box}
      <NewConnectionButton role={role} onSaved={props.onChange} />
    </div>
  );
}

/** Clearing the box unsets the setting. */
function TextBox({ suggestions, ...props }: WidgetProps & { suggestions: Suggestion[] }) {
  const { schema, value, onChange, at, label, placeholder } = props;
  const text = useText().form;
  const examples = (schema.examples ?? [])
    .map(asText)
    .map((example) => ({ value: example, hint: lookUp(text.characters, example) }));
  // Spark's connection cannot be the warehouse.
  const unset =
    schema.format === "hive-connection" && at !== "spark/connection" ? text.ownWarehouse : asText(schema.default);
  return (
    <Combobox
      className="mono"
      aria-label={label}
      aria-invalid={useInvalid(at)}
      placeholder={placeholder ?? (value === "" ? text.emptyText : unset)}
      value={escapeControls(asText(value))}
      suggestions={[...suggestions, ...examples]}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}

/** Text that is not a number is kept as it is: it may be a parameter, and if not, the check says so. */
export function NumberWidget({ schema, value, onChange, at, label, placeholder }: WidgetProps) {
  const pattern = schema.type === "integer" ? /^-?\d{1,15}$/ : /^-?\d{1,15}(\.\d*)?$/;
  const [typed, setTyped] = useDraft(value, onChange, asText, (draft) =>
    pattern.test(draft.trim()) ? Number(draft) : draft || undefined,
  );
  return (
    <input
      className="input mono"
      aria-label={label}
      aria-invalid={useInvalid(at)}
      placeholder={placeholder ?? asText(schema.default)}
      value={typed}
      spellCheck={false}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}

/** The choices of the schema, then the parameters, then whatever else the document holds. */
export function ChoiceWidget({ schema, value, onChange, at, label, placeholder }: WidgetProps) {
  const text = useText();
  const choices = schema.oneOf ?? [];
  const current = asText(value ?? schema.default);
  const chosen = choices.find((choice) => asText(choice.const) === current);
  const others = new Set([...useParameterNames().map(parameterReference), ...(chosen || !current ? [] : [current])]);
  return (
    <>
      <select
        className="input"
        aria-label={label}
        aria-invalid={useInvalid(at)}
        value={current}
        onChange={({ target }) =>
          onChange(
            choices.find((choice) => asText(choice.const) === target.value)?.const ?? (target.value || undefined),
          )
        }
      >
        {schema.default === undefined && <option value="">{placeholder || text.form.notSet}</option>}
        {choices.map((choice) => (
          <option key={asText(choice.const)} value={asText(choice.const)}>
            {choice.title ?? asText(choice.const)}
          </option>
        ))}
        <optgroup label={text.document.parameters}>
          {[...others].map((other) => (
            <option key={other}>{other}</option>
          ))}
        </optgroup>
      </select>
      <Hint text={[schema.description, chosen?.description].join(" ").trim()} />
    </>
  );
}

/** A boolean that a checkbox cannot show, because it holds a parameter or sits in a list. */
export function BooleanWidget(props: WidgetProps) {
  const { yes, no } = useText().form;
  const oneOf = [
    { const: true, title: yes },
    { const: false, title: no },
  ];
  return <ChoiceWidget {...props} schema={{ oneOf, default: props.schema.default }} />;
}
