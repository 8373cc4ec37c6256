import { Pencil } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { lookUp } from "../backend/records";
import { useText } from "../i18n/language";
import type { WidgetProps } from "./schema";
import { useScope } from "./scope";
import { Widget } from "./Widget";

/** A text setting. While it is unset, it shows the text that the step would use, if the step has proposed one. */
export function ProposedWidget(props: WidgetProps) {
  const text = useText().form;
  const proposal = lookUp(useScope().proposals, props.at);
  const host = useRef<HTMLDivElement>(null);
  // Clearing the text unsets the setting, which must not take the editor from under the caret.
  const [focused, setFocused] = useState(false);

  function adopt() {
    flushSync(() => props.onChange(proposal));
    host.current?.querySelector<HTMLElement>("input, [contenteditable]")?.focus();
  }

  if (proposal === undefined || props.value !== undefined || focused) {
    return (
      <div ref={host} className="setting" onFocus={() => setFocused(true)} onBlur={() => setFocused(false)}>
        <Widget {...props} />
      </div>
    );
  }
  return (
    <div className="setting">
      <pre className="proposal">{proposal}</pre>
      <button type="button" className="link-button" onClick={adopt}>
        <Pencil size={12} />
        {text.editProposal}
      </button>
    </div>
  );
}
