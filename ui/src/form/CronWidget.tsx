import { useCallback } from "react";
import { call } from "../backend/call";
import { useAnswer } from "../backend/useAnswer";
import { useParameterFiller } from "../document/parameters";
import { useText } from "../i18n/language";
import { TextWidget } from "./scalars";
import { asText, type WidgetProps } from "./schema";

/** A cron expression, and when it fires next. The check says what is wrong with a bad one. */
export function CronWidget(props: WidgetProps) {
  const text = useText().form;
  const cron = useParameterFiller()(asText(props.value));
  const { answer } = useAnswer(useCallback(async () => (cron ? call("next_times", { cron }) : []), [cron]));
  return (
    <>
      <TextWidget {...props} />
      {answer?.[0] !== undefined && <p className="hint next-time">{text.firesNext(answer[0])}</p>}
    </>
  );
}
