import { TriangleAlert } from "lucide-react";
import { useConnections } from "../connections/roles";
import { IconButton } from "../controls/IconButton";
import { notify } from "../controls/Notices";
import { useText } from "../i18n/language";
import { chooseEngine, ENGINES, useEngine } from "./store";
import "./engines.css";

export function EnginePicker() {
  const text = useText().engines;
  const engine = useEngine();
  const hasSpark = useConnections().some(({ spark }) => spark);
  const explain = () => notify(text.noSpark, { lasting: true });
  return (
    <div className="engine-picker">
      <select
        className="input"
        aria-label={text.engine}
        title={text.hint}
        data-engine={engine}
        value={engine}
        onChange={({ target }) => {
          chooseEngine(target.value);
          if (target.value === "spark" && !hasSpark) explain();
        }}
      >
        {ENGINES.map((each) => (
          <option key={each} value={each}>
            {text.names[each]}
          </option>
        ))}
      </select>
      {engine === "spark" && !hasSpark && <IconButton icon={TriangleAlert} label={text.noSpark} onClick={explain} />}
    </div>
  );
}
