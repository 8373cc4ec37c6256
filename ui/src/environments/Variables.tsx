import { BLANK_ENTRY, isDuplicate, retyped, settled, useEntries } from "../form/entries";
import { RowList } from "../form/RowList";
import { asText } from "../form/schema";
import { useText } from "../i18n/language";

type Values = Record<string, string>;

export function Variables({ value, onChange }: { value: Values; onChange: (value: Values) => void }) {
  const text = useText().form;
  const [entries, setEntries] = useEntries(
    Object.keys(value).length > 0 ? value : undefined,
    (changed) => onChange((changed ?? {}) as Values),
    { emptyValue: "", startWithRow: true },
  );
  return (
    <RowList rows={entries} onChange={setEntries} blank={BLANK_ENTRY}>
      {(entry, change) => (
        <div className="entry">
          <input
            className="input mono"
            aria-label={text.name}
            aria-invalid={isDuplicate(entries, entry)}
            placeholder={text.name}
            value={entry.typed}
            spellCheck={false}
            onChange={(event) => change(retyped(entries, entry, event.target.value))}
            onBlur={() => change(settled(entry))}
          />
          <input
            className="input mono"
            aria-label={text.value}
            placeholder={text.value}
            value={asText(entry.value)}
            spellCheck={false}
            onChange={(event) => change({ ...entry, value: event.target.value })}
          />
          {isDuplicate(entries, entry) && <p className="problem-note error">{text.duplicateKey}</p>}
        </div>
      )}
    </RowList>
  );
}
