import type { Step } from "../document/drawing";
import { changed, mayBe, onlyIf } from "../form/relevance";
import type { Schema } from "../form/schema";
import { KAFKA_INPUT, KAFKA_OUTPUT } from "./types";

/** Leaves a Kafka step the settings of its message format. Other steps get their schema unchanged. */
export function kafkaSchema({ type, settings }: Step, schema: Schema): Schema {
  if (type !== KAFKA_INPUT && type !== KAFKA_OUTPUT) return schema;
  const ofFormat = (format: string) => onlyIf(mayBe(settings.format ?? "json", format));
  return changed(schema, {
    "min-sync-seconds": onlyIf(mayBe(settings.continuous, "true")),
    paths: ofFormat("json"),
    "other-fields": ofFormat("json"),
    delimiter: ofFormat("csv"),
    "value-field": ofFormat("raw"),
  });
}
