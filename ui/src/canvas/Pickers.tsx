// The boxes in which the user types to add a step, or to connect one.

import { useEffect, useId, useState } from "react";
import { lookUp } from "../backend/records";
import { StepIcon } from "../catalog/StepIcon";
import { currentStepType, typesOf, useCatalog } from "../catalog/store";
import { addHop, hopRefusal } from "../document/actions";
import { distinctSteps, findStep, formatSource, MAIN_PORT } from "../document/hops";
import type { Point } from "../document/layout";
import { useDocument } from "../document/store";
import { useKindText } from "../document/wording";
import type { StepType } from "../generated/api";
import { useText } from "../i18n/language";
import { placeStep, type Place } from "../palette/adding";
import { searchSteps } from "../palette/search";
import { Floating } from "./Floating";
import { fitsInHop } from "./insertion";
import { closePopup } from "./popups";
import { useActiveItem } from "./useActiveItem";

interface Choice {
  id: string;
  type: StepType | undefined;
  title: string;
  detail?: string;
  /** Stands under the list while the choice is the active one. */
  footer?: string;
  take: () => void;
}

interface PickerProps {
  screen: Point;
  label: string;
  placeholder?: string;
  heading?: string;
  nothing: string;
  choicesFor: (query: string) => Choice[];
}

function pick(choice: Choice): void {
  closePopup();
  choice.take();
}

function Picker({ screen, label, placeholder, heading, nothing, choicesFor }: PickerProps) {
  const id = useId();
  const [query, setQuery] = useState("");
  const choices = choicesFor(query);
  const { active, setActive, onKeyDown } = useActiveItem(choices, pick);
  const activeId = `${id}-${active}`;
  useEffect(() => {
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);
  return (
    <Floating screen={screen} className="canvas-picker" onKeyDown={onKeyDown}>
      {heading && <h3>{heading}</h3>}
      <input
        className="input"
        role="combobox"
        aria-label={label}
        aria-expanded
        aria-controls={id}
        aria-activedescendant={activeId}
        placeholder={placeholder}
        value={query}
        spellCheck={false}
        data-own-undo
        onChange={(event) => {
          setQuery(event.target.value);
          setActive(0);
        }}
      />
      <div id={id} role="listbox" aria-label={label}>
        {choices.map((choice, index) => (
          <div
            key={choice.id}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            data-choice={choice.id}
            onPointerMove={() => setActive(index)}
            onClick={() => pick(choice)}
          >
            <StepIcon type={choice.type} small />
            <span>{choice.title}</span>
            <small>{choice.detail}</small>
          </div>
        ))}
      </div>
      <p>{choices.length === 0 ? nothing : choices[active]?.footer}</p>
    </Floating>
  );
}

export function QuickAdd({ screen, place }: { screen: Point; place: Place }) {
  const text = useText();
  const words = useKindText();
  const kind = useDocument((state) => state.kind);
  const types = useCatalog((catalog) => typesOf(catalog, kind));
  const { at, from, hop } = place;
  const isSource = (type: StepType) => type.inputs.max === 0;
  // A hop that was drawn needs an end. After a step that is merely selected, a source is still on offer, last.
  const offered = types.filter((type) => (hop ? fitsInHop(type) : !(at && from && isSource(type))));
  const lateness = (type: StepType) => Number(from !== undefined && isSource(type));
  const heading = hop
    ? text.canvas.addBetween(formatSource(hop.from), hop.to)
    : from && text.canvas.addAfter(formatSource(from));
  return (
    <Picker
      screen={screen}
      label={text.canvas.add[kind]}
      placeholder={text.canvas.addHint}
      heading={heading}
      nothing={words.noMatch}
      choicesFor={(query) =>
        searchSteps(offered, query)
          .sort((a, b) => a.rank - b.rank || lateness(a.type) - lateness(b.type))
          .map(({ type, alias }) => ({
            id: type.type,
            type,
            title: type.title,
            detail: alias ?? text.palette.categories[type.category],
            footer: type.description.replaceAll("`", ""),
            take: () => placeStep(type, isSource(type) ? { at } : place),
          }))
      }
    />
  );
}

/** Offers each port of a step with each step that would take a hop from it. */
export function Connector({ screen, step }: { screen: Point; step: string }) {
  const text = useText();
  const drawing = useDocument((state) => state.drawing);
  const ports = currentStepType(findStep(drawing, step)?.type)?.ports ?? [MAIN_PORT];
  const choices = ports.flatMap((port) =>
    distinctSteps(drawing.steps)
      .filter(({ name }) => name !== step && !hopRefusal({ step, port }, name))
      .map(({ name, label, type }) => ({
        id: `${port} ${name}`,
        type: currentStepType(type),
        title: label ?? name,
        detail: port === MAIN_PORT ? undefined : (lookUp(text.ports, port) ?? port),
        take: () => addHop({ step, port }, name),
      })),
  );
  return (
    <Picker
      screen={screen}
      label={text.canvas.connect}
      placeholder={text.canvas.connect}
      heading={text.canvas.connectFrom(step)}
      nothing={text.canvas.noTarget}
      choicesFor={(query) => {
        const typed = query.toLowerCase().split(/\s+/);
        return choices.filter(({ id, title, detail = "" }) =>
          typed.every((word) => `${id} ${title} ${detail}`.toLowerCase().includes(word)),
        );
      }}
    />
  );
}
