import { Route, Workflow, type LucideProps } from "lucide-react";
import type { Kind } from "../document/drawing";

export function KindIcon({ kind, ...rest }: LucideProps & { kind: Kind }) {
  return kind === "workflow" ? <Route {...rest} /> : <Workflow {...rest} />;
}
