// What a connection leads to, which decides the steps and pickers that take it.

import { useCallback, useMemo } from "react";
import { lookUp } from "../backend/records";
import { useEnvironment } from "../environments/store";
import type { Connection } from "../generated/api";
import { useProject } from "../project/store";
import { connectionsIn } from "./project";
import { parseAddress } from "./url";

/** `unknown` is a URL whose start is a parameter. */
export type Role = "database" | "hive" | "kafka" | "hbase" | "store" | "unknown";

export function roleOf(url: string): Role {
  if (url.startsWith("${")) return "unknown";
  const { kind } = parseAddress(url);
  if (kind === "hive" || kind === "kafka" || kind === "hbase") return kind;
  return kind === "hdfs" || kind === "s3" ? "store" : "database";
}

/** Puts the project's variables into a text, with those of the chosen environment unless another is named. */
export function useVariableFiller(): (text: string, environment?: string) => string {
  const chosen = useEnvironment();
  const environments = useProject(({ tree }) => tree?.environments);
  const shared = useProject(({ tree }) => tree?.variables);
  return useCallback(
    (text: string, environment = chosen) => {
      const variables = { ...shared, ...environments?.find(({ name }) => name === environment)?.variables };
      return text.replace(
        /\$?\$\{([^}]*)\}/g,
        (found, name: string) => (found.startsWith("$$") ? found : lookUp(variables, name)) ?? found,
      );
    },
    [chosen, environments, shared],
  );
}

/** The connections of the chosen environment, with its variables in their URLs. */
export function useConnections(): (Connection & { role: Role })[] {
  const all = useProject((state) => state.tree?.connections);
  const fill = useVariableFiller();
  const environment = useEnvironment();
  return useMemo(
    () =>
      connectionsIn(all ?? [], environment).map((connection) => {
        const url = fill(connection.url);
        return { ...connection, url, role: roleOf(url) };
      }),
    [all, environment, fill],
  );
}
