import { ClipboardPaste, FileDown, Keyboard, MousePointer2, Plus } from "lucide-react";
import { Placeholder } from "../controls/Placeholder";
import { useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import { useText } from "../i18n/language";
import { openQuickAdd } from "./popups";
import { defaultSpot } from "./viewport";

const WAYS = {
  pipeline: [
    ["type", Keyboard],
    ["drop", FileDown],
    ["paste", ClipboardPaste],
  ],
  workflow: [["type", Keyboard]],
} as const;

export function EmptyCanvas() {
  const text = useText().canvas;
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  return (
    <Placeholder icon={MousePointer2} title={words.empty}>
      <p>{words.emptyHint}</p>
      <button type="button" className="button" onClick={() => openQuickAdd({ at: defaultSpot() })}>
        <Plus size={14} />
        {text.add[kind]}
      </button>
      <ul className="canvas-ways">
        {WAYS[kind].map(([way, Icon]) => (
          <li key={way}>
            <Icon size={14} />
            {text.ways[way]}
          </li>
        ))}
      </ul>
    </Placeholder>
  );
}
