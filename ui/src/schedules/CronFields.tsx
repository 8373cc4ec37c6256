import { useCallback } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { ChoiceField, TextField } from "../controls/fields";
import type { Schedule } from "../generated/api";
import { useText } from "../i18n/language";
import { choicesOf, presetsIn } from "./choices";
import { TimeList } from "./TimeList";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

interface Props {
  cron: string;
  zone: string | undefined;
  onChange: (changed: Partial<Schedule>) => void;
}

/** When a schedule fires, with the next times as the backend reads the expression. */
export function CronFields({ cron, zone, onChange }: Props) {
  const text = useText().schedules;
  const next = useAnswer(useCallback(() => call("next_times", { cron, time_zone: zone }), [cron, zone]));
  const presets = presetsIn(text);
  const isPreset = presets.some(({ value }) => value === cron);
  return (
    <>
      <div className="field-pair">
        <ChoiceField
          label={text.preset}
          value={isPreset ? cron : ""}
          options={isPreset ? presets : [{ value: "", label: text.custom }, ...presets]}
          onChange={(cron) => onChange({ cron })}
        />
        <ChoiceField
          label={text.zone}
          value={zone ?? ""}
          options={[{ value: "", label: text.projectDefault }, ...choicesOf(ZONES, zone)]}
          onChange={(chosen) => onChange({ time_zone: chosen || undefined })}
        />
      </div>
      <TextField
        label={text.cron}
        hint={text.cronHint}
        aria-invalid={next.failure !== undefined}
        value={cron}
        onChange={(cron) => onChange({ cron })}
      />
      <TimeList
        title={text.next}
        empty={text.never}
        times={next.answer}
        failure={next.failure}
        loading={next.loading}
      />
    </>
  );
}
