import { ChoiceField, TextField } from "../controls/fields";
import type { Connection } from "../generated/api";
import { useText } from "../i18n/language";
import { keepsPassword, PASSWORD_SOURCES, type Draft, type PasswordSource } from "./draft";

const SOURCES = Object.keys(PASSWORD_SOURCES) as PasswordSource[];

interface Props {
  draft: Draft;
  original: Connection | undefined;
  onChange: (draft: Draft) => void;
}

export function PasswordFields({ draft, original, onChange }: Props) {
  const text = useText().connections;
  return (
    <div className="field-pair">
      <ChoiceField
        label={text.passwordSource}
        value={draft.source}
        options={SOURCES.map((value) => ({ value, label: text.passwordSources[value] }))}
        onChange={(source) => onChange({ ...draft, source })}
      />
      {PASSWORD_SOURCES[draft.source].keyring && (
        <TextField
          label={text.password}
          type="password"
          autoComplete="new-password"
          placeholder={
            original?.keyring ? (keepsPassword(draft, original) ? text.passwordKept : text.passwordAgain) : undefined
          }
          value={draft.password}
          onChange={(password) => onChange({ ...draft, password })}
        />
      )}
      {PASSWORD_SOURCES[draft.source].variable && (
        <TextField
          label={text.variable}
          placeholder="DB_PASSWORD"
          value={draft.variable}
          onChange={(variable) => onChange({ ...draft, variable })}
        />
      )}
    </div>
  );
}
