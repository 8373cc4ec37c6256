import type { Text } from "../i18n/texts";

/** Options for these values, and for one that the project file holds though it is not among them. */
export function choicesOf(values: string[], held: string | undefined) {
  return (held && !values.includes(held) ? [held, ...values] : values).map((value) => ({ value, label: value }));
}

export const PRESETS = {
  quarterHourly: "*/15 * * * *",
  hourly: "0 * * * *",
  daily: "0 2 * * *",
  weekdays: "0 8 * * MON-FRI",
  weekly: "0 2 * * MON",
  monthly: "0 2 1 * *",
};

export function presetsIn(text: Text["schedules"]): { value: string; label: string }[] {
  return (Object.keys(PRESETS) as (keyof typeof PRESETS)[]).map((key) => ({
    value: PRESETS[key],
    label: text.presets[key],
  }));
}
