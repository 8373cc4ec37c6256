import { useMemo } from "react";
import type { Sample } from "../generated/api";
import { useText } from "../i18n/language";
import { describe, geometryColumns } from "./shapes";

/** The rows, with a few words in place of each geometry's hex. */
export function useReadableRows({ fields, rows }: Pick<Sample, "fields" | "rows">): Sample["rows"] {
  const text = useText().spatial;
  return useMemo(() => {
    const geometries = geometryColumns({ fields, rows });
    if (geometries.size === 0) return rows;
    return rows.map((cells, row) =>
      cells.map((value, column) => {
        const shape = geometries.get(column)?.[row];
        return shape ? describe(shape, text) : value;
      }),
    );
  }, [fields, rows, text]);
}
