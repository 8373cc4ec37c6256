import { useSpatialFields } from "../connections/listings";
import { useDocument } from "../document/store";
import { useNearest } from "../form/database";
import { useLocated } from "../form/sourceTables";
import type { Field } from "../generated/api";

/** The fields of the form's spatial table, which a step names with two settings and an action with one. */
export function useAttributes(wanted: boolean): Field[] {
  const isStep = useDocument((state) => state.kind === "pipeline");
  const connection = useNearest("connection", "");
  const table = useNearest("table", "");
  const located = useLocated(table);
  const place = isStep ? { connection, table: table ?? "" } : located;
  return useSpatialFields(wanted && place?.table ? place : undefined);
}
