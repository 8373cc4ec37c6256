import type { Commands } from "../generated/api";
import { post } from "./browser";
import { invokeCall, isDesktop } from "./desktop";
import { Failure, problemsOf } from "./failure";
import { parseLossless } from "./lossless";

const GIVE_DOCUMENTS = new Set<keyof Commands>(["open", "open_workflow", "rename_field", "rename_step"]);

/** Runs a command on whichever backend hosts the page. It rejects only with a `Failure`. */
export async function call<Name extends keyof Commands>(
  name: Name,
  args: Commands[Name]["arguments"],
): Promise<Commands[Name]["result"]> {
  try {
    const json = await (isDesktop ? invokeCall(name, args) : post(name, args));
    return (GIVE_DOCUMENTS.has(name) ? parseLossless(json) : JSON.parse(json)) as Commands[Name]["result"];
  } catch (thrown) {
    throw new Failure(problemsOf(thrown));
  }
}
