// Where a step runs while Spark is the engine.

import { Cloud, Laptop } from "lucide-react";
import { lookUp } from "../backend/records";
import { Hint } from "../controls/Prose";
import { SqlView } from "../controls/SqlView";
import { useText } from "../i18n/language";
import { useOutline } from "../problems/outline";
import { useProblemWording } from "../problems/wording";
import "./engines.css";

function usePlacement(step: string) {
  const text = useText().engines;
  const word = useProblemWording();
  const placement = useOutline((outline) => lookUp(outline.placements, step));
  if (!placement) return undefined;
  const { sql, reason } = placement;
  const place = reason ? "machine" : "cluster";
  return { sql, place, title: text.places[place], why: reason && word(reason), Icon: reason ? Laptop : Cloud };
}

/** On a step's card. */
export function PlacementMark({ step }: { step: string }) {
  const placement = usePlacement(step);
  if (!placement) return null;
  const { place, title, why, Icon } = placement;
  return (
    <span
      className="step-place"
      role="img"
      aria-label={title}
      title={why ? `${title}\n${why.replaceAll("`", "")}` : title}
      data-place={place}
    >
      <Icon size={11} />
    </span>
  );
}

/** In a step's inspector. */
export function PlacementSection({ step }: { step: string }) {
  const placement = usePlacement(step);
  if (!placement) return null;
  const { sql, place, title, why, Icon } = placement;
  return (
    <section className="inspector-section placement" data-place={place}>
      <div className="setting">
        <span className="setting-title">
          <Icon size={14} />
          {title}
        </span>
        <Hint text={why} />
      </div>
      {sql && <SqlView title={step} sql={sql} />}
    </section>
  );
}
