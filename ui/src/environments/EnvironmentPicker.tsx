import { SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { useProject } from "../project/store";
import { EnvironmentDialog } from "./EnvironmentDialog";
import { chooseEnvironment, useEnvironment } from "./store";
import "./environments.css";

export function EnvironmentPicker() {
  const text = useText().environments;
  const tree = useProject((state) => state.tree);
  const environment = useEnvironment();
  const [editing, setEditing] = useState(false);
  if (!tree) return null;
  return (
    <div className="environment-picker">
      <select
        className="input"
        aria-label={text.environment}
        title={text.environment}
        data-chosen={environment !== undefined}
        value={environment ?? ""}
        onChange={(event) => chooseEnvironment(event.target.value)}
      >
        {tree.default_environment === undefined && <option value="">{text.none}</option>}
        {tree.environments.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <IconButton icon={SlidersHorizontal} label={text.edit} onClick={() => setEditing(true)} />
      {editing && <EnvironmentDialog saved={tree.environments} onClose={() => setEditing(false)} />}
    </div>
  );
}
