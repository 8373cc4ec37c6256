import { useState } from "react";

/**
 * Holds what a user is typing when the document cannot: a row with no name yet, or a number half typed.
 * The draft starts afresh when the value changes from outside, as on undo.
 */
export function useDraft<Draft>(
  value: unknown,
  onChange: (value: unknown) => void,
  read: (value: unknown) => Draft,
  write: (draft: Draft) => unknown,
): [Draft, (draft: Draft) => void] {
  const json = JSON.stringify(value);
  const [held, setHeld] = useState(() => ({ json, draft: read(value) }));
  if (held.json !== json) setHeld({ json, draft: read(value) });
  return [
    held.draft,
    (draft) => {
      const written = write(draft);
      setHeld({ json: JSON.stringify(written), draft });
      if (JSON.stringify(written) !== json) onChange(written);
    },
  ];
}
