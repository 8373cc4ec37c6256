// Fields on the left, columns on the right, and lines between. Each side scrolls by itself, so that any field can be
// brought beside any column, and only the rows and lines in view are in the page.

import { useVirtualizer } from "@tanstack/react-virtual";
import { TriangleAlert } from "lucide-react";
import { useRef, useState, type ButtonHTMLAttributes, type KeyboardEvent, type PointerEvent } from "react";
import { flushSync } from "react-dom";
import { useText } from "../i18n/language";
import { Value } from "../preview/Value";
import type { End, Ends } from "./links";
import type { Values } from "./sample";

const ROW = { small: 36, large: 28 };
const GUTTER = { small: 36, large: 120 };
const MOST_ROWS = { small: 9, large: 60 };
const HEADING_HEIGHT = 20;
/** A press that moves less is a click. */
const DRAG_PIXELS = 4;

interface Props extends Ends {
  large: boolean;
  /** One row's values, by field and by column. */
  before: Values;
  after: Values;
  picked: string | undefined;
  onPick: (column: string) => void;
  onLink: (column: string, field?: string) => void;
}

function useSide(ends: End[], row: number) {
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const [top, setTop] = useState(0);
  const virtual = useVirtualizer({
    count: ends.length,
    getScrollElement: () => element,
    estimateSize: () => row,
    overscan: 4,
  });
  const height = element?.clientHeight ?? 0;
  /** The middle of a row, from the top of the view. */
  const middle = (index: number) => (index + 0.5) * row - top;
  return {
    ends,
    row,
    element,
    virtual,
    middle,
    shows: (index: number) => middle(index) > 0 && middle(index) < height,
    scroller: { ref: setElement, onScroll: () => setTop(element?.scrollTop ?? 0) },
  };
}

type Side = ReturnType<typeof useSide>;

/** Scrolls one side so that a row that is out of view comes level with a row of the other. */
function bringBeside(side: Side, index: number, other: Side, otherIndex: number): void {
  if (index >= 0 && !side.shows(index)) side.element?.scrollBy({ top: side.middle(index) - other.middle(otherIndex) });
}

function curve(x: number, y: number, toX: number, toY: number): string {
  return `M${x} ${y}C${(x + toX) / 2} ${y} ${(x + toX) / 2} ${toY} ${toX} ${toY}`;
}

export function Picture({ fields, columns, large, before, after, picked, onPick, onLink }: Props) {
  const words = useText().form.mapping;
  const scale = large ? "large" : "small";
  const [left, right] = [useSide(fields, ROW[scale]), useSide(columns, ROW[scale])];
  const gutter = useRef<SVGSVGElement>(null);
  const press = useRef<{ x: number; y: number }>(undefined);
  const [drag, setDrag] = useState<{ index: number; x: number; y: number; over?: string }>();
  // A field that was clicked goes to the next column that is.
  const [held, setHeld] = useState<string>();
  const places = new Map<string | undefined, number>(fields.map(({ name }, index) => [name, index]));
  const pickedField = columns.find(({ name }) => name === picked)?.field;

  function move({ clientX, clientY }: PointerEvent, index: number) {
    const [start, box] = [press.current, gutter.current?.getBoundingClientRect()];
    if (!start || !box || (!drag && Math.hypot(clientX - start.x, clientY - start.y) < DRAG_PIXELS)) return;
    if (clientX > box.right && (clientY < box.top || clientY > box.bottom)) {
      right.element?.scrollBy({ top: Math.sign(clientY - box.top) * right.row });
    }
    const over = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>("[data-column]")?.dataset.column;
    setDrag({ index, x: clientX - box.left, y: clientY - box.top, over });
  }

  function link(column: string, field: string | undefined) {
    if (field !== undefined) onLink(column, field);
    setHeld(undefined);
    onPick(column);
  }

  function endDrag() {
    press.current = undefined;
    setDrag(undefined);
  }

  const fieldRow = ({ name }: End, index: number): RowProps => ({
    "data-field": name,
    "aria-pressed": name === held,
    "data-lit": name === pickedField || index === drag?.index || undefined,
    onPointerDown: (event) => {
      press.current = { x: event.clientX, y: event.clientY };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove: (event) => move(event, index),
    onPointerUp: () => {
      if (drag?.over !== undefined) link(drag.over, name);
      else if (!drag) hold(name, index);
      endDrag();
    },
    onPointerCancel: endDrag,
    onClick: ({ detail }) => {
      // The keyboard's click. That of the mouse also comes after a drag.
      if (detail === 0) hold(name, index);
    },
  });

  function hold(name: string, index: number) {
    setHeld(name === held ? undefined : name);
    bringBeside(
      right,
      columns.findIndex(({ field }) => field === name),
      left,
      index,
    );
  }

  const columnRow = ({ name, field, byHand }: End, index: number): RowProps => ({
    "data-column": name,
    "aria-pressed": name === picked,
    "data-lit": name === drag?.over || undefined,
    onClick: ({ detail, currentTarget }) => {
      if (held === undefined) bringBeside(left, places.get(field) ?? -1, right, index);
      flushSync(() => link(name, held));
      if (detail > 0 || held !== undefined) return;
      const box = currentTarget.closest(".mapping")?.querySelector<HTMLInputElement>(".link-editor input");
      box?.focus();
      box?.select();
    },
    onKeyDown: ({ key }) => {
      if ((key === "Delete" || key === "Backspace") && byHand) onLink(name);
    },
  });

  const rows = Math.min(Math.max(fields.length, columns.length, 1), MOST_ROWS[scale]);
  return (
    <div
      className="mapping-picture"
      data-linking={held !== undefined || drag !== undefined || undefined}
      style={{
        gridTemplateColumns: `minmax(0, 1fr) ${GUTTER[scale]}px minmax(0, 1fr)`,
        gridTemplateRows: `${HEADING_HEIGHT}px minmax(0, 1fr)`,
        height: HEADING_HEIGHT + rows * ROW[scale],
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || held === undefined) return;
        event.stopPropagation();
        setHeld(undefined);
      }}
    >
      <h3>{words.fields}</h3>
      <h3>{words.columns}</h3>
      <List label={words.fields} side={left} values={before} rowProps={fieldRow} />
      <svg ref={gutter} aria-hidden>
        {columns.map(({ name, field, state }, index) => {
          const from = places.get(field);
          if (from === undefined || !(left.shows(from) || right.shows(index))) return null;
          return (
            <path
              key={index}
              data-link={`${field ?? ""} > ${name}`}
              data-state={state}
              data-lit={name === picked || field === held || undefined}
              d={curve(0, left.middle(from), GUTTER[scale], right.middle(index))}
            />
          );
        })}
        {drag && <path data-lit d={curve(0, left.middle(drag.index), drag.x, drag.y)} />}
      </svg>
      <List label={words.columns} side={right} values={after} rowProps={columnRow} />
      {fields.length + columns.length === 0 && <p className="hint">{words.noMatch}</p>}
    </div>
  );
}

type RowProps = ButtonHTMLAttributes<HTMLButtonElement> & Partial<Record<`data-${string}`, unknown>>;

interface ListProps {
  label: string;
  side: Side;
  values: Values;
  rowProps: (end: End, index: number) => RowProps;
}

/** One stop for Tab. The arrow keys move inside it. */
function List({ label, side: { ends, row, element, virtual, scroller }, values, rowProps }: ListProps) {
  const states = useText().form.mapping.states;
  const [focused, setFocused] = useState(0);
  const items = virtual.getVirtualItems();
  const stop = items.some(({ index }) => index === focused) ? focused : virtual.range?.startIndex;

  function onKeyDown(event: KeyboardEvent) {
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (step === 0) return;
    event.preventDefault();
    const next = element?.querySelector<HTMLElement>(`[data-index="${focused + step}"]`);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  }

  return (
    <div {...scroller} className="mapping-side" role="group" aria-label={label} tabIndex={-1} onKeyDown={onKeyDown}>
      <div style={{ height: ends.length * row }}>
        {items.map(({ index }) => {
          const end = ends[index];
          if (!end) return null;
          const { name, type, state } = end;
          const value = values.get(name);
          const tellsState = state !== undefined && state !== "lossy" && state !== "unused";
          return (
            <button
              key={index}
              type="button"
              className="mapping-end"
              title={[name, type, state && states[state]].filter(Boolean).join(" · ")}
              tabIndex={index === stop ? 0 : -1}
              data-index={index}
              data-state={state}
              style={{ top: index * row, height: row - 2 }}
              onFocus={() => setFocused(index)}
              {...rowProps(end, index)}
            >
              <code>{name}</code>
              <small>
                {state === "lossy" && <TriangleAlert size={11} role="img" aria-label={states.lossy} />}
                {type}
              </small>
              {tellsState ? <em>{states[state]}</em> : <samp>{value !== undefined && <Value value={value} />}</samp>}
            </button>
          );
        })}
      </div>
    </div>
  );
}
