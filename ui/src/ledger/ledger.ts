// A workflow's ledger as a tree: actions, their loops' iterations, and the actions of the workflows that those run.
// The backend only appends, so each piece is read once and folded in. A later entry replaces one of the same key.

import { call } from "../backend/call";
import type { LedgerEntry } from "../generated/api";
import type { State } from "../runs/StateIcon";

export interface Branch {
  entry: LedgerEntry;
  parent?: Branch;
  children: Branch[];
  /** The parameters that tell this loop's iterations apart. */
  varying?: Set<string>;
}

/** Its branches change in place. A new object stands for each change. */
export interface Ledger {
  actions: Branch[];
  /** The latest round of each of the workflow's own actions. */
  latest: ReadonlyMap<string, Branch>;
  /** The iterations that are not inside another. */
  iterations: Branch[];
  /** Whether the run is under way. */
  live: boolean;
  /** When it was last read, in milliseconds since 1970. */
  readAt: number;
}

export function stateOf({ entry }: Branch, { live }: Ledger): State {
  return entry.state === "running" && !live ? "interrupted" : entry.state;
}

export function hasEnded(state: State): boolean {
  return !["pending", "running", "interrupted", "skipped"].includes(state);
}

export function countByState(branches: Branch[], ledger: Ledger): Map<State, number> {
  const counts = new Map<State, number>();
  for (const branch of branches) {
    const state = stateOf(branch, ledger);
    counts.set(state, (counts.get(state) ?? 0) + 1);
  }
  return counts;
}

export function isIteration({ entry }: Branch): boolean {
  return entry.iteration !== undefined;
}

export function isLoop({ children: [first] }: Branch): boolean {
  return first !== undefined && isIteration(first);
}

function isInsideIteration({ parent }: Branch): boolean {
  return parent !== undefined && (isIteration(parent) || isInsideIteration(parent));
}

export class LedgerReader {
  private offset = 0;
  private readonly byKey = new Map<string, Branch>();
  private readonly actions: Branch[] = [];
  private readonly latest = new Map<string, Branch>();
  private readonly iterations: Branch[] = [];

  constructor(private readonly run: string) {}

  /** Reads the next piece, and gives the number of its entries: 0 at the end. */
  async readOn(): Promise<number> {
    const from = this.offset;
    const { entries, next } = await call("ledger", { run: this.run, from });
    // An overlapping call may have folded this piece in already.
    if (from === this.offset) {
      for (const entry of entries) this.add(entry);
      this.offset = next;
    }
    return entries.length;
  }

  snapshot(live: boolean): Ledger {
    return { actions: this.actions, latest: this.latest, iterations: this.iterations, live, readAt: Date.now() };
  }

  private add(entry: LedgerEntry): void {
    const branch = this.byKey.get(entry.key) ?? this.sprout(entry);
    branch.entry = entry;
    const { parent } = branch;
    if (!parent) {
      if (entry.round >= (this.latest.get(entry.action)?.entry.round ?? 0)) this.latest.set(entry.action, branch);
    } else if (isIteration(branch)) {
      const first = parent.children[0]?.entry.parameters;
      for (const [name, value] of Object.entries(entry.parameters ?? {})) {
        if (value !== first?.[name]) (parent.varying ??= new Set()).add(name);
      }
    }
  }

  private sprout(entry: LedgerEntry): Branch {
    const parent = entry.parent === undefined ? undefined : this.byKey.get(entry.parent);
    const branch: Branch = { entry, parent, children: [] };
    this.byKey.set(entry.key, branch);
    (parent?.children ?? this.actions).push(branch);
    if (isIteration(branch) && !isInsideIteration(branch)) this.iterations.push(branch);
    return branch;
  }
}
