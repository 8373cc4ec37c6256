// What the connection dialog holds. The URL is what gets saved; the address's fields and the URL follow each other.

import type { Connection } from "../generated/api";
import { formatAddress, isServer, NO_ADDRESS, parseAddress, SERVER_KINDS, splitPassword } from "./url";
import type { Address, Kind } from "./url";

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
}

const FIRST_ADDRESS: Address = { ...NO_ADDRESS, kind: "mysql", host: "localhost", port: SERVER_KINDS.mysql.port };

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
  };
}

export function withAddress(draft: Draft, address: Address): Draft {
  return { ...withPasswordMoved(draft), address, url: formatAddress(address) };
}

/** Options and the port belong to one kind of database, and a file is no database's name. */
export function withKind(draft: Draft, kind: Kind): Draft {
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
export function keepsPassword({ address, url }: Draft, original: Connection): boolean {
  if (address.kind === "other") return url === original.url;
  const place = (of: Address) => formatAddress({ ...of, options: [] });
  return place(address) === place(parseAddress(original.url));
}

/** An empty password box means none, unless the original has one in the keyring. */
export function connectionOf(
  typed: Draft,
  original: Connection | undefined,
): { connection: Connection; password?: string } {
  const draft = withPasswordMoved(typed);
  const source = PASSWORD_SOURCES[draft.address.kind === "sqlite" ? "none" : draft.source];
  const password = (source.keyring && draft.password) || undefined;
  const connection = {
    name: draft.name.trim(),
    environment: draft.environment || undefined,
    url: draft.url,
    password_env: (source.variable && draft.variable.trim()) || undefined,
    keyring: source.keyring && (original?.keyring === true || password !== undefined),
  };
  return { connection, password };
}
