// What the connection dialog holds. The URL is what gets saved; the address's fields and the URL follow each other.

import type { Connection, Hadoop } from "../generated/api";
import { authenticationOf, HIVE_SERVER, ROUTES } from "./clusterUrl";
import { mayNeedPassword } from "./kafkaSecurity";
import { formatAddress, isCluster, isServer, NO_ADDRESS, parseAddress, SERVER_KINDS, splitPassword } from "./url";
import type { Address, ClusterKind, Kind } from "./url";

/** Where a password is looked for. With both, the variable comes first. */
export const PASSWORD_SOURCES = {
  keyring: { keyring: true, variable: false },
  variable: { keyring: false, variable: true },
  either: { keyring: true, variable: true },
  none: { keyring: false, variable: false },
};

export type PasswordSource = keyof typeof PASSWORD_SOURCES;

export interface Draft {
  name: string;
  /** Empty for all environments. */
  environment: string;
  url: string;
  address: Address;
  source: PasswordSource;
  password: string;
  variable: string;
  readOnly: boolean;
  /** Here and in `hadoop`, a field that was cleared holds empty text. */
  services: Pick<Connection, "metastore" | "spark" | "time_zone">;
  hadoop: Hadoop;
}

const FIRST_ADDRESS: Address = { ...NO_ADDRESS, kind: "mysql", host: "localhost", port: SERVER_KINDS.mysql.port };

const FIRST_OF_CLUSTER: Record<ClusterKind, Partial<Address>> = {
  hive: { scheme: HIVE_SERVER, host: "localhost", port: ROUTES.server },
  hdfs: { scheme: "hdfs", host: "localhost:8020" },
  s3: { scheme: "s3" },
  kafka: { host: "localhost:9092" },
  hbase: { host: "localhost:2181" },
};

/** Without the texts that are blank and the maps that are empty. */
function filledOf<Fields extends object>(fields: Fields): Partial<Fields> {
  const entries = Object.entries(fields).map(([key, value]: [string, unknown]) => [
    key,
    typeof value === "string" ? value.trim() : value,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => Object.keys(value ?? {}).length > 0)) as Partial<Fields>;
}

function sourceOf({ keyring, password_env }: Connection): PasswordSource {
  if (password_env === undefined) return keyring ? "keyring" : "none";
  return keyring ? "either" : "variable";
}

export function draftOf(connection: Connection | undefined): Draft {
  const url = connection?.url ?? formatAddress(FIRST_ADDRESS);
  return {
    name: connection?.name ?? "",
    environment: connection?.environment ?? "",
    url,
    address: parseAddress(url),
    source: connection ? sourceOf(connection) : "keyring",
    password: "",
    variable: connection?.password_env ?? "",
    readOnly: connection?.read_only === true,
    services: filledOf({
      metastore: connection?.metastore,
      spark: connection?.spark,
      time_zone: connection?.time_zone,
    }),
    hadoop: filledOf(connection?.hadoop ?? {}),
  };
}

export function withAddress(draft: Draft, address: Address): Draft {
  return { ...withPasswordMoved(draft), address, url: formatAddress(address) };
}

/** Options and the port belong to one kind of database, and a file is no database's name. */
export function withKind(draft: Draft, kind: Kind): Draft {
  if (isCluster(kind)) return withAddress(draft, { ...NO_ADDRESS, ...FIRST_OF_CLUSTER[kind], kind });
  const kept = isServer(draft.address.kind) ? draft.address : FIRST_ADDRESS;
  const address = isServer(kind) ? { ...kept, port: SERVER_KINDS[kind].port, options: [] } : NO_ADDRESS;
  return withAddress(draft, { ...address, kind });
}

export function withUrl(draft: Draft, url: string): Draft {
  return { ...draft, url, address: parseAddress(url) };
}

export function withPasswordMoved(draft: Draft): Draft {
  const { url, password } = splitPassword(draft.url);
  const source = PASSWORD_SOURCES[draft.source].keyring ? draft.source : "keyring";
  return password ? { ...draft, url, password, source } : { ...draft, url };
}

/** The keyring files a password under its server, database and user, so it does not follow a change of those. */
export function keepsPassword({ address, url, services }: Draft, original: Connection): boolean {
  if (address.kind === "other") return url === original.url;
  const place = (of: Address, { metastore, spark }: Draft["services"]) =>
    [
      formatAddress({ ...of, options: [], tail: "", ...(of.kind === "hive" && { database: "" }) }),
      metastore,
      spark,
    ].join();
  return place(address, services) === place(parseAddress(original.url), original);
}

/** Whether the dialog asks for a password. It does for a cluster that needs none, if one is already set. */
export function takesPassword({ address, password }: Draft, original: Connection | undefined): boolean {
  if (!isCluster(address.kind)) return address.kind !== "sqlite";
  const isSet = original?.keyring === true || original?.password_env !== undefined || password !== "";
  if (address.kind === "kafka") return isSet || mayNeedPassword(address);
  return isSet || (address.kind === "hive" && authenticationOf(address) === "plain");
}

/** An empty password box means none, unless the original has one in the keyring. */
export function connectionOf(
  typed: Draft,
  original: Connection | undefined,
): { connection: Connection; password?: string } {
  const draft = withPasswordMoved(typed);
  const source = PASSWORD_SOURCES[takesPassword(draft, original) ? draft.source : "none"];
  const password = (source.keyring && draft.password) || undefined;
  const hadoop = filledOf(draft.hadoop);
  const connection = {
    name: draft.name.trim(),
    environment: draft.environment || undefined,
    url: draft.url,
    password_env: (source.variable && draft.variable.trim()) || undefined,
    keyring: source.keyring && (original?.keyring === true || password !== undefined),
    read_only: draft.readOnly || undefined,
    ...filledOf(draft.services),
    hadoop: Object.keys(hadoop).length > 0 ? hadoop : undefined,
  };
  return { connection, password };
}
