// The table that a step's `connection` and `table` name, on a cluster or in the project's warehouse.

import { useTableStatuses, type Listing } from "../connections/listings";
import { useVariableFiller } from "../connections/roles";
import type { Settings } from "../document/edits";
import { useParameterFiller } from "../document/parameters";
import { asText } from "../form/schema";
import type { TableStatus } from "../generated/api";

export interface NamedTable {
  /** Undefined for the project's warehouse. */
  connection: string | undefined;
  table: string;
  /** Undefined where nothing is asked: there is no name, or only a run knows it. */
  status: Listing<TableStatus> | undefined;
}

export function useNamedTable(settings: Settings): NamedTable {
  const [withParameters, withVariables] = [useParameterFiller(), useVariableFiller()];
  const filled = (value: unknown) => withVariables(withParameters(asText(value)));
  const place = { connection: filled(settings.connection) || undefined, table: filled(settings.table) };
  const places = place.table && !`${place.connection ?? ""} ${place.table}`.includes("${") ? [place] : [];
  return { ...place, status: places.map(useTableStatuses(places))[0] };
}
