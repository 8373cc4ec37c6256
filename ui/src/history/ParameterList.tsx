type Parameters = Record<string, string> | undefined;

/** On one line: all of them, or those that `only` names. They come by name, but a span's end belongs after its start. */
export function formatParameters(parameters: Parameters, only?: ReadonlySet<string>): string {
  return Object.entries(parameters ?? {})
    .filter(([name]) => only?.has(name) ?? true)
    .sort(([one], [other]) => Number(one === "end") - Number(other === "end"))
    .map(([name, value]) => `${name}=${value}`)
    .join(" · ");
}

export function ParameterList({ parameters }: { parameters: Parameters }) {
  const line = formatParameters(parameters);
  return line && <code className="muted">{line}</code>;
}
