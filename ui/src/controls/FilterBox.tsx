interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  className?: string;
}

/** Narrows a list. Escape clears it, and Undo stays inside it. */
export function FilterBox({ label, value, onChange, className = "" }: Props) {
  return (
    <input
      className={`input ${className}`}
      aria-label={label}
      placeholder={label}
      value={value}
      spellCheck={false}
      data-own-undo
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && onChange("")}
    />
  );
}
