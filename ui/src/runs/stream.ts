import { isRecord } from "../backend/records";
import type { Drawing } from "../document/drawing";
import { KAFKA_INPUT } from "../kafka/types";

/** Whether a pipeline runs until it is stopped. */
export function streams({ restore, steps }: Drawing): boolean {
  return (
    (isRecord(restore) && restore.stream === true) ||
    steps.some(({ type, settings }) => type === KAFKA_INPUT && settings.continuous === true)
  );
}
