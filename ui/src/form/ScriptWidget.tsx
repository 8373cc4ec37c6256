import { Maximize2 } from "lucide-react";
import { useState } from "react";
import { Dialog } from "../controls/Dialog";
import { IconButton } from "../controls/IconButton";
import { useDocument } from "../document/store";
import { CodeEditor } from "../editor/CodeEditor";
import { SCRIPT_FUNCTIONS } from "../editor/script";
import { useFillableNames } from "../editor/parameters";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { asText, type WidgetProps } from "./schema";
import { fieldsFor, isWithin, useInvalid, useScope } from "./scope";

/** JavaScript, in the form or in a dialog with more room. Both edit the document as one types. */
export function ScriptWidget({ value, onChange, at, label, required }: WidgetProps) {
  const text = useText();
  const scope = useScope();
  const functions = useDocument((state) => SCRIPT_FUNCTIONS[state.kind]);
  const [enlarged, setEnlarged] = useState(false);
  const close = () => setEnlarged(false);
  const editor = {
    label,
    invalid: useInvalid(at),
    names: { fields: fieldsFor("field", scope), tables: [], parameters: useFillableNames(), functions },
    value: asText(value),
    onChange: (typed: string) => onChange(typed || undefined),
  };
  return (
    <div className="script">
      <CodeEditor syntax="script" lines={required ? 9 : 2} {...editor} />
      <IconButton icon={Maximize2} label={text.form.enlarge} onClick={() => setEnlarged(true)} />
      {enlarged && (
        <Dialog size="large" title={label} onCancel={close}>
          <div className="setting enlarged-script" data-edits-document>
            <CodeEditor syntax="script" lines={22} {...editor} />
            <ProblemNotes problems={scope.problems.filter((problem) => isWithin(problem, at))} />
          </div>
          <footer>
            <button type="button" className="button primary" onClick={close}>
              {text.dialog.close}
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}
