import { Layers, Trash } from "lucide-react";
import { Placeholder } from "../controls/Placeholder";
import { deleteSelection } from "../document/actions";
import { selectedStep, useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { useText } from "../i18n/language";
import { DocumentInspector } from "./DocumentInspector";
import { StepInspector } from "./StepInspector";
import "./inspector.css";

export function Inspector() {
  const text = useText().inspector;
  const words = useKindText();
  const path = useDocument((state) => state.path);
  const step = useDocument(selectedStep);
  const selected = useDocument((state) => state.selection.steps.length);
  return (
    <aside key={path} className="pane inspector" aria-label={text.title}>
      {step && <StepInspector step={step} />}
      {selected === 0 && path !== undefined && <DocumentInspector />}
      {selected > 1 && (
        <Placeholder icon={Layers} title={words.selected(selected)}>
          <button type="button" className="button" onClick={deleteSelection}>
            <Trash size={14} />
            {text.deleteSelected}
          </button>
        </Placeholder>
      )}
    </aside>
  );
}
