// The function reference is generated from the backend's own list, so the editors offer just what a formula may call.

import reference from "../../../docs/functions.md?raw";

const calls = [...reference.matchAll(/^`(\w+\(.*\))`/gm)].map(([, call = ""]) => call);

/** Each as `name(arguments)`. Of several forms of one function, the last has the most arguments. */
export const SQL_FUNCTIONS = [...new Map(calls.map((call) => [call.split("(")[0], call])).values()];
