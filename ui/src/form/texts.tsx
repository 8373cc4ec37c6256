import { parseLossless } from "../backend/lossless";
import { CodeEditor } from "../editor/CodeEditor";
import { useFillableNames } from "../editor/parameters";
import { useText } from "../i18n/language";
import { asText, type WidgetProps } from "./schema";
import { useInvalid } from "./scope";
import { useDraft } from "./useDraft";

/** Plain text of any number of lines. */
export function LongTextWidget({ value, onChange, at, label, placeholder }: WidgetProps) {
  return (
    <CodeEditor
      syntax="text"
      lines={3}
      label={label}
      placeholder={placeholder}
      invalid={useInvalid(at)}
      names={{ fields: [], tables: [], parameters: useFillableNames() }}
      value={asText(value)}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}

function parsed(json: string): unknown {
  try {
    return parseLossless(json);
  } catch {
    return undefined;
  }
}

/** Any JSON value. What does not parse is kept as text, so that nothing typed is lost. */
export function JsonWidget({ value, onChange, at, label, placeholder }: WidgetProps) {
  const text = useText().form;
  const isJson = (json: string) => parsed(json) !== undefined;
  const [typed, setTyped] = useDraft(
    value,
    onChange,
    (stored) => {
      if (stored === undefined) return "";
      return typeof stored === "string" && stored !== "" && !isJson(stored) ? stored : JSON.stringify(stored, null, 2);
    },
    (draft) => (isJson(draft) ? parsed(draft) : draft || undefined),
  );
  return (
    <div className="setting">
      <CodeEditor
        syntax="json"
        label={label}
        placeholder={placeholder}
        invalid={useInvalid(at)}
        names={{ fields: [], tables: [], parameters: useFillableNames() }}
        value={typed}
        onChange={setTyped}
      />
      {/^\s*[[{"]/.test(typed) && !isJson(typed) && <p className="problem-note warning">{text.notJson}</p>}
    </div>
  );
}
