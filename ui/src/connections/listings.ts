// The tables and columns of databases, asked for when first shown. A listing is as fresh as the project's tree:
// after a run, a saved connection or a return to the window it is asked for again, and stays on show meanwhile.

import { useEffect } from "react";
import { create } from "zustand";
import { call } from "../backend/call";
import { problemsOf } from "../backend/failure";
import { lookUp } from "../backend/records";
import { useEnvironment } from "../environments/store";
import type { Commands, Field, Problem, ProjectTree } from "../generated/api";
import { useProject } from "../project/store";

/** Has neither while it loads for the first time. */
export interface Listing<Answer> {
  answer?: Answer;
  problems?: Problem[];
}

/** For a name that is being typed. */
const PAUSE_MS = 250;

function listingsOf<Query, Answer>(ask: (query: Query) => Promise<Answer>) {
  const useAll = create<Record<string, Listing<Answer> & { askedAt?: ProjectTree }>>(() => ({}));
  const keyOf = (query: Query) => JSON.stringify(query);

  async function load(key: string): Promise<void> {
    const askedAt = useProject.getState().tree;
    const known = () => lookUp(useAll.getState(), key);
    if (known()?.askedAt === askedAt) return;
    useAll.setState({ [key]: { ...known(), askedAt } });
    const listing = await ask(JSON.parse(key) as Query).then(
      (answer) => ({ answer }),
      (thrown: unknown) => ({ problems: problemsOf(thrown) }),
    );
    if (known()?.askedAt === askedAt) useAll.setState({ [key]: { ...listing, askedAt } });
  }

  /** Keeps these listings loaded, and gives a way to look one up. */
  function useListings(queries: Query[], { typed = false } = {}): (query: Query) => Listing<Answer> {
    const tree = useProject((state) => state.tree);
    const all = useAll();
    const keys = queries.map(keyOf).join("\n");
    useEffect(() => {
      if (!keys) return;
      const timer = setTimeout(() => keys.split("\n").forEach((key) => void load(key)), typed ? PAUSE_MS : 0);
      return () => clearTimeout(timer);
    }, [keys, tree, typed]);
    return (query) => lookUp(all, keyOf(query)) ?? {};
  }

  return useListings;
}

const useTableListings = listingsOf((query: Commands["tables"]["arguments"]) => call("tables", query));
const useColumnListings = listingsOf((query: Commands["columns"]["arguments"]) => call("columns", query));
const useStatusListings = listingsOf((query: Commands["table_status"]["arguments"]) => call("table_status", query));
const useSpatialListings = listingsOf(() => call("spatial_tables", {}));
const useOutlineListings = listingsOf((query: Commands["check"]["arguments"]) => call("check", query));

export function useTables(connections: string[], options?: { typed: boolean }) {
  const environment = useEnvironment();
  const query = (connection: string) => ({ connection, environment });
  const find = useTableListings(connections.map(query), options);
  return (connection: string) => find(query(connection));
}

export interface TablePlace {
  connection: string;
  /** As a step's `table` takes it. */
  table: string;
}

export function useColumns(places: TablePlace[], options?: { typed: boolean }) {
  const environment = useEnvironment();
  const query = ({ connection, table }: TablePlace) => ({ connection, table, environment });
  const find = useColumnListings(places.map(query), options);
  return (place: TablePlace) => find(query(place));
}

/** Of Hive tables. One with no connection is in the project's warehouse. */
export function useTableStatuses(places: { connection?: string; table: string }[]) {
  const environment = useEnvironment();
  const query = ({ connection, table }: (typeof places)[number]) => ({ connection, table, environment });
  const find = useStatusListings(places.map(query), { typed: true });
  return (place: (typeof places)[number]) => find(query(place));
}

/** Those of the project's warehouse. */
export function useSpatialTables(wanted: boolean): string[] {
  const queries = wanted ? [{}] : [];
  return queries.map(useSpatialListings(queries))[0]?.answer ?? [];
}

/** Checks a lone input step, which knows both kinds of store. Without a connection, the table is the warehouse's. */
export function useSpatialFields(place: { connection?: string; table: string } | undefined): Field[] {
  const environment = useEnvironment();
  const steps = [{ name: "table", type: "spatial-input", ...place }];
  const queries = place ? [{ subject: { pipeline: { version: 1, steps }, environment } }] : [];
  const outline = queries.map(useOutlineListings(queries, { typed: true }))[0]?.answer;
  return outline?.lists[outline.steps.table?.main ?? -1] ?? [];
}
