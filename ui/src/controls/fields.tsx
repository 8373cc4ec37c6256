// Titled controls for dialogs, which no schema describes.

import { useId, type InputHTMLAttributes, type ReactNode } from "react";
import { Hint } from "./Prose";

interface FieldProps {
  label: string;
  hint?: string;
  fault?: string;
}

function Field({ id, label, hint, fault, children }: FieldProps & { id: string; children: ReactNode }) {
  return (
    <div className="setting">
      <label className="setting-title" htmlFor={id}>
        {label}
      </label>
      {children}
      {fault !== undefined && <p className="problem-note error">{fault}</p>}
      <Hint text={hint} />
    </div>
  );
}

interface TextProps extends FieldProps, Omit<InputHTMLAttributes<HTMLInputElement>, "onChange"> {
  value: string;
  onChange: (value: string, wasPasted: boolean) => void;
}

export function TextField({ label, hint, fault, onChange, ...rest }: TextProps) {
  const id = useId();
  return (
    <Field {...{ id, label, hint, fault }}>
      <input
        id={id}
        className="input mono"
        aria-invalid={fault !== undefined}
        autoComplete="off"
        spellCheck={false}
        {...rest}
        onChange={({ target, nativeEvent }) =>
          onChange(target.value, (nativeEvent as InputEvent).inputType === "insertFromPaste")
        }
      />
    </Field>
  );
}

interface ChoiceProps<T> extends FieldProps {
  value: T;
  options: { value: T; label: string }[];
  onChange: (value: T) => void;
}

export function ChoiceField<T extends string>({ value, options, onChange, ...field }: ChoiceProps<T>) {
  const id = useId();
  return (
    <Field id={id} {...field}>
      <select id={id} className="input" value={value} onChange={(event) => onChange(event.target.value as T)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </Field>
  );
}
