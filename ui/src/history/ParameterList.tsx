type Parameters = Record<string, string> | undefined;

/** On one line: all of them, or those that `only` names. */
export function formatParameters(parameters: Parameters, only?: ReadonlySet<string>): string {
  return Object.entries(parameters ?? {})
    .filter(([name]) => only?.has(name) ?? true)
    .map(([name, value]) => `${name}=${value}`)
    .join(" · ");
}

export function ParameterList({ parameters }: { parameters: Parameters }) {
  const line = formatParameters(parameters);
  return line && <code className="muted">{line}</code>;
}
