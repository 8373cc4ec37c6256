import type { RunRecord } from "../generated/api";
import type { Text } from "../i18n/texts";
import { formatMoment } from "../i18n/numbers";

export function triggerOf({ schedule, scheduled }: RunRecord, text: Text): string {
  if (schedule === undefined) return text.history.manual;
  return scheduled === undefined ? schedule : `${schedule} · ${formatMoment(scheduled)}`;
}
