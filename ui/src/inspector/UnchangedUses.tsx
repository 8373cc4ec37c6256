import { Prose } from "../controls/Prose";
import type { Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { ProblemList } from "../problems/ProblemList";

/** The places that still use a name after a rename. */
export function UnchangedUses({ name, uses }: { name: string; uses: Problem[] }) {
  return (
    <div className="unchanged-uses">
      <p>
        <Prose text={useText().inspector.unchanged(name, uses.length)} />
      </p>
      <ProblemList problems={uses} />
    </div>
  );
}
