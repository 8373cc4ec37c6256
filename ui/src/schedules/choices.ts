/** Options for these values, and for one that the project file holds though it is not among them. */
export function choicesOf(values: string[], held: string | undefined) {
  return (held && !values.includes(held) ? [held, ...values] : values).map((value) => ({ value, label: value }));
}
