import { useState } from "react";
import { lookUp } from "../backend/records";
import { Dialog } from "../controls/Dialog";
import { TextField } from "../controls/fields";
import type { RunRecord } from "../generated/api";
import { useText } from "../i18n/language";

const MASK = "***";

interface Props {
  record: RunRecord;
  onGive: (parameters: Record<string, string>) => void;
  onCancel: () => void;
}

/** Asks again for the parameters that the history keeps only masked. */
export function SecretsDialog({ record, onGive, onCancel }: Props) {
  const { ledger: text, dialog } = useText();
  const [given, setGiven] = useState<Record<string, string>>({});
  const masked = Object.entries(record.parameters).filter(([, value]) => value.includes(MASK));
  return (
    <Dialog title={text.secretsTitle} onCancel={onCancel}>
      <form
        className="settings"
        onSubmit={(event) => {
          event.preventDefault();
          onGive(given);
        }}
      >
        <p>{text.secretsBody}</p>
        {masked.map(([name, shown], index) => (
          <TextField
            key={name}
            type="password"
            label={name}
            placeholder={shown}
            data-initial-focus={index === 0 || undefined}
            value={lookUp(given, name) ?? ""}
            onChange={(value) => setGiven({ ...given, [name]: value })}
          />
        ))}
        <footer>
          <button type="button" className="button" onClick={onCancel}>
            {dialog.cancel}
          </button>
          <button type="submit" className="button primary" disabled={masked.some(([name]) => !lookUp(given, name))}>
            {text.resume}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
