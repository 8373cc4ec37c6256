// The transport to `samovar serve`.

import { Failure, problemsOf } from "./failure";

const TOKEN_KEY = "samovar.token";

/** Moves the token from the address into this tab's storage, so that it stays out of history and bookmarks. */
export function adoptToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  sessionStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, "", location.pathname + location.search);
}

export async function post(name: string, args: unknown): Promise<string> {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      Authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY) ?? ""}`,
    },
    body: JSON.stringify(args),
  });
  if (response.ok) return response.text();
  if (response.headers.get("Content-Type")?.includes("json")) throw new Failure(problemsOf(await response.json()));
  throw new Error(`HTTP ${response.status}`);
}
