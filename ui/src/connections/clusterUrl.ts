// The URLs of Hive, HBase, HDFS and S3 as the fields of a form, and back. Hive's escape nothing:
// `jdbc:hive2://host:port,…/database;option=value?setting=value#variable=value`.

import type { Address } from "./url";

export const HIVE_SERVER = "jdbc:hive2";
export const METASTORE = "thrift";

const HIVE = /^(?:jdbc:)?(hive2|thrift):\/\/([^/;?#]*)(?:\/([^;?#]*))?(?:;([^?#]*))?(.*)$/i;
const STORE = /^(hdfs|viewfs|s3[an]?):\/\/([^/]*)(.*)$/i;
const HBASE = /^hbase:\/\/(?:([^@?]*)@)?([^/?]*)([^?]*)(?:\?(.*))?$/i;
const ONE_SERVER = /^(\[[^\]]*\]|[^:,]*):([^:,]*)$/;

/** A pasted password may hold `?` or `#`, so those end it only where a setting follows. */
export const HIVE_PASSWORD = /([;?])password=((?:(?![?#][\w.:]+=)[^;])*)(;?)/i;

export function isHiveUrl(url: string): boolean {
  return /^(jdbc:)?(hive2|thrift):\/\//i.test(url);
}

export function parseCluster(url: string): Address | undefined {
  const blank = { port: "", database: "", user: "", options: [] };
  const [, user = "", host, node, query] = HBASE.exec(url) ?? [];
  if (host !== undefined) return { ...blank, kind: "hbase", user, host, tail: node, options: query ? [query] : [] };
  const [, store, authority = "", path] = STORE.exec(url) ?? [];
  if (store) return { ...blank, kind: /^s3/i.test(store) ? "s3" : "hdfs", scheme: store, host: authority, tail: path };
  const [, protocol, servers = "", database = "", list = "", tail] =
    HIVE.exec(url.replace(/,\s*thrift:\/\//gi, ",")) ?? [];
  if (!protocol) return undefined;
  const scheme = protocol.toLowerCase() === METASTORE ? METASTORE : HIVE_SERVER;
  const options = list.split(";").filter(Boolean);
  const all: Address = { ...blank, kind: "hive", scheme, host: servers, database, options, tail };
  const [, first = servers, port = ""] = (routeOf(all) === "server" && ONE_SERVER.exec(servers)) || [];
  return withHiveOption({ ...all, host: first, port, user: hiveOption(all, "user") ?? "" }, "user", undefined);
}

export function formatCluster({ kind, scheme = "", host, port, database, user, options, tail = "" }: Address): string {
  if (kind === "hbase") {
    const node = tail.replace(/^(?=[^/])/, "/");
    return `hbase://${user && `${user}@`}${host}${node}${options.map((option) => `?${option}`).join("")}`;
  }
  if (kind !== "hive") return `${scheme}://${host}${tail}`;
  const list = [...(user ? [`user=${user}`] : []), ...options].map((option) => `;${option}`).join("");
  // Hive's own driver needs the slash before options.
  const path = database || (list && scheme === HIVE_SERVER) ? `/${database}` : "";
  return `${scheme}://${host}${port && `:${port}`}${path}${list}${tail}`;
}

const isOption = (key: string) => (option: string) => option.toLowerCase().startsWith(`${key.toLowerCase()}=`);

export function hiveOption({ options }: Address, key: string): string | undefined {
  return options.find(isOption(key))?.slice(key.length + 1);
}

export function hasHiveOption(address: Address, key: string, value: string): boolean {
  return hiveOption(address, key)?.toLowerCase() === value.toLowerCase();
}

/** An option keeps its place. `undefined` removes it. */
export function withHiveOption(address: Address, key: string, value: string | undefined): Address {
  const index = address.options.findIndex(isOption(key));
  const written = value === undefined ? [] : [`${key}=${value}`];
  const options = index < 0 ? [...address.options, ...written] : address.options.toSpliced(index, 1, ...written);
  return { ...address, options };
}

export function withHiveOptions(address: Address, options: Record<string, string | undefined>): Address {
  return Object.entries(options).reduce((changed, [key, value]) => withHiveOption(changed, key, value), address);
}

/** How Hive is reached. Only `server` has its port apart from its host; the others list their servers. */
export const ROUTES = { server: "10000", zookeeper: "2181", metastore: "9083" };
export type Route = keyof typeof ROUTES;

export function routeOf(address: Address): Route {
  if (address.scheme === METASTORE) return "metastore";
  return hiveOption(address, "serviceDiscoveryMode") === undefined ? "server" : "zookeeper";
}

export function withRoute(address: Address, route: Route): Address {
  const first = address.host.split(",")[0]?.replace(/:[^:\]]*$/, "") ?? "";
  const server =
    route === "server" ? { host: first, port: ROUTES.server } : { host: `${first}:${ROUTES[route]}`, port: "" };
  if (route === "metastore") {
    return { ...address, ...server, scheme: METASTORE, options: address.options.filter(isOption("principal")) };
  }
  const discovers = route === "zookeeper";
  return withHiveOptions(
    { ...address, ...server, scheme: HIVE_SERVER },
    {
      serviceDiscoveryMode: discovers ? "zooKeeper" : undefined,
      zooKeeperNamespace: discovers ? "hiveserver2" : undefined,
    },
  );
}

export type Authentication = "plain" | "noSasl" | "kerberos";

export function authenticationOf(address: Address): Authentication {
  if (hiveOption(address, "principal") !== undefined) return "kerberos";
  return address.scheme === METASTORE || hasHiveOption(address, "auth", "noSasl") ? "noSasl" : "plain";
}

export function withAuthentication(address: Address, way: Authentication): Address {
  return withHiveOptions(address, {
    auth: way === "noSasl" && address.scheme !== METASTORE ? "noSasl" : undefined,
    principal: way === "kerberos" ? "hive/_HOST@EXAMPLE.COM" : undefined,
  });
}
