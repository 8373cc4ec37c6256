// A connection's URL as the fields of a form, and back. Any part may be `${variable}`, which `URL` would reject.

import { formatCluster, HIVE_PASSWORD, isHiveUrl, parseCluster } from "./clusterUrl";

export const SERVER_KINDS = {
  mysql: { title: "MySQL / MariaDB", port: "3306" },
  postgresql: { title: "PostgreSQL", port: "5432" },
  sqlserver: { title: "SQL Server", port: "1433" },
  oracle: { title: "Oracle", port: "1521" },
  vertica: { title: "Vertica", port: "5433" },
  dameng: { title: "Dameng", port: "5236" },
};

export type ServerKind = keyof typeof SERVER_KINDS;
export type ClusterKind = "hive" | "hdfs" | "s3" | "kafka" | "hbase";
/** `other` is a URL that the fields cannot hold, such as an ODBC connection string. */
export type Kind = ServerKind | ClusterKind | "sqlite" | "other";

export interface Address {
  kind: Kind;
  host: string;
  port: string;
  /** For SQLite, the file. */
  database: string;
  user: string;
  /** Each as `key=value`, escaped as in the URL. */
  options: string[];
  /** Of a cluster's URL, whose kind has several. */
  scheme?: string;
  /** The end of a cluster's URL, which no field holds; or HBase's node. */
  tail?: string;
}

export const NO_ADDRESS: Address = { kind: "other", host: "", port: "", database: "", user: "", options: [] };

const OTHER_SCHEMES = new Map([
  ["mariadb", "mysql"],
  ["postgres", "postgresql"],
  ["dm", "dameng"],
]);

const SERVER = /^(\w+):\/\/(?:([^/?;]*)@)?(\[[^\]]*\]|[^:/?;,@]*)(?::([^:/?;,]*))?(?:\/([^?;]*))?(?:\?(.*))?$/;
const KAFKA = /^kafka:\/\/(?:([^?]*)@)?([^?]*?)\/?(?:\?(.*))?$/i;
const ORACLE_SERVICE = /^oracle:thin:([^@/]*)@(?:\/\/)?([^(/]+\/.*)$/i;
const SQL_SERVER = /^sqlserver:\/\/([^;\\]*);(.*)$/i;

/** Where a password may stand, and how it is escaped there. The groups are the text to keep, and the password. */
const PASSWORD_PLACES: [RegExp, (found: string) => string][] = [
  // Up to the last `@` before the options, since a pasted password is often not escaped.
  [/^((?:jdbc:)?\w+:\/\/[^:/?;[]*):(?!\d+;\w+=)((?:(?!\?[\w.-]+=).)*)(?=@)/, unescaped],
  [/^((?:jdbc:)?oracle:thin:[^/@]+)\/(.*)(?=@)/i, (found) => found.replace(/^"(.*)"$/, "$1")],
  [/();\s*(?:password|pwd)=(\{(?:[^}]|\}\})*\}|[^;]*)/i, unbraced],
  [/^(odbc:)(?:password|pwd)=(\{(?:[^}]|\}\})*\}|[^;]*);?/i, unbraced],
  [/(\?)(?:sasl\.|ssl\.key\.)?password=([^&]*)&?/i, unescaped],
  [/()&(?:sasl\.|ssl\.key\.)?password=([^&]*)/i, unescaped],
];

function unbraced(text: string): string {
  return /^\{.*\}$/.test(text) ? text.slice(1, -1).replaceAll("}}", "}") : text;
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function escaped(text: string): string {
  return text.replace(/\$\{[^}]*\}|[%@:/?#&=;+ ]/g, (found) => (found.length > 1 ? found : encodeURIComponent(found)));
}

export function isServer(kind: string): kind is ServerKind {
  return Object.hasOwn(SERVER_KINDS, kind);
}

export function isCluster(kind: Kind): kind is ClusterKind {
  return kind === "hive" || kind === "hdfs" || kind === "s3" || kind === "kafka" || kind === "hbase";
}

/** Takes the password out of a URL of any form. */
export function splitPassword(typed: string): { url: string; password?: string } {
  const url = typed.trim();
  if (/^(jdbc:)?sqlite:/i.test(url)) return { url };
  if (isHiveUrl(url)) {
    const rest = url.replace(HIVE_PASSWORD, (_, before: string, _password, after: string) => after && before);
    return { url: rest, password: HIVE_PASSWORD.exec(url)?.[2] };
  }
  for (const [place, decode] of PASSWORD_PLACES) {
    const found = place.exec(url)?.[2];
    if (found !== undefined) return { url: url.replace(place, "$1").replace(/\?$/, ""), password: decode(found) };
  }
  return { url };
}

/** The two JDBC forms that are not URLs, as URLs, where that loses nothing. */
function standardForm(url: string): string {
  const [, server, list] = SQL_SERVER.exec(url) ?? [];
  if (server === undefined || list === undefined) return url.replace(ORACLE_SERVICE, "oracle://$1@$2");
  const properties = list.split(";").filter(Boolean);
  const database = optionIn(properties, "databaseName") || optionIn(properties, "database");
  const user = optionIn(properties, "user");
  const understood = properties.length === [database, user].filter(Boolean).length;
  return understood ? `sqlserver://${escaped(user)}@${server}/${escaped(database)}` : url;
}

function parseKafka(url: string): Address | undefined {
  const [, user = "", host, query = ""] = KAFKA.exec(url) ?? [];
  if (host === undefined) return undefined;
  return { ...NO_ADDRESS, kind: "kafka", host, user: unescaped(user), options: query.split("&").filter(Boolean) };
}

export function parseAddress(typed: string): Address {
  const cluster = parseCluster(splitPassword(typed).url) ?? parseKafka(splitPassword(typed).url);
  if (cluster) return cluster;
  const url = standardForm(splitPassword(typed).url.replace(/^jdbc:/i, ""));
  if (/^sqlite:/i.test(url)) return { ...NO_ADDRESS, kind: "sqlite", database: url.replace(/^sqlite:(\/\/)?/i, "") };
  const [, scheme = "", user = "", host = "", port = "", database = "", query = ""] = SERVER.exec(url) ?? [];
  const kind = OTHER_SCHEMES.get(scheme.toLowerCase()) ?? scheme.toLowerCase();
  if (!isServer(kind)) return NO_ADDRESS;
  const options = query.split("&").filter(Boolean);
  const address = { kind, host, port, database: unescaped(database), options };
  return withOption({ ...address, user: optionIn(options, "user") || unescaped(user) }, "user", "");
}

export function formatAddress(address: Address): string {
  const { kind, host, port, database, user, options } = address;
  if (isCluster(kind) && kind !== "kafka") return formatCluster(address);
  if (kind === "sqlite") return `sqlite:${database}`;
  if (kind === "other") return "odbc:DSN=";
  const server = (/^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(host) ? `[${host}]` : host) + (port && `:${port}`);
  const query = options.length > 0 ? `?${options.join("&")}` : "";
  return `${kind}://${user && `${escaped(user)}@`}${server}${database && `/${escaped(database)}`}${query}`;
}

function hasKey(option: string, key: string): boolean {
  return option.toLowerCase().startsWith(`${key.toLowerCase()}=`);
}

export function optionIn(options: string[], key: string): string {
  return unescaped(options.find((option) => hasKey(option, key))?.slice(key.length + 1) ?? "");
}

/** Empty text removes the option. */
export function withOption(address: Address, key: string, value: string): Address {
  const others = address.options.filter((option) => !hasKey(option, key));
  return { ...address, options: value ? [...others, `${key}=${escaped(value).replaceAll("%2F", "/")}`] : others };
}
