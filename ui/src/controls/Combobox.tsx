import {
  autoUpdate,
  flip,
  FloatingPortal,
  offset,
  shift,
  size,
  useDismiss,
  useFloating,
  useInteractions,
  useListNavigation,
  useRole,
} from "@floating-ui/react";
import { useId, useRef, useState, type InputHTMLAttributes, type KeyboardEvent } from "react";

export interface Suggestion {
  value: string;
  hint?: string;
  /** What typing is matched against, if not the value. */
  fullName?: string;
  /** Only the start of a value, so the list stays open for the rest. */
  partial?: boolean;
}

interface Props extends Omit<InputHTMLAttributes<HTMLInputElement>, "value" | "onChange"> {
  value: string;
  suggestions: Suggestion[];
  onChange: (value: string) => void;
  /** Called in place of `onChange` when a suggestion is taken. */
  onPick?: (value: string) => void;
}

const MOST_SHOWN = 200;

const MIDDLEWARE = [
  offset(2),
  flip({ padding: 8 }),
  shift({ padding: 8 }),
  size({
    apply({ rects, elements }) {
      elements.floating.style.minWidth = `${rects.reference.width}px`;
    },
  }),
];

/** A text box that takes any text and offers some. A click lists all suggestions; typing narrows them. */
export function Combobox({ value, suggestions, onChange, onPick = onChange, onBlur, className = "", ...rest }: Props) {
  const [wanted, setWanted] = useState(false);
  const [query, setQuery] = useState("");
  const [active, setActive] = useState<number | null>(null);
  const [input, setInput] = useState<HTMLInputElement | null>(null);
  const [list, setList] = useState<HTMLDivElement | null>(null);
  const items = useRef<(HTMLElement | null)[]>([]);
  const id = useId();

  const shown = suggestions
    .filter((item) => (item.fullName ?? item.value).toLowerCase().includes(query))
    .slice(0, MOST_SHOWN);
  const typedInFull = query !== "" && shown.length === 1 && shown[0]?.value === value;
  const open = wanted && shown.length > 0 && !typedInFull;

  function show(visible: boolean, narrowedTo = "") {
    setWanted(visible);
    setQuery(narrowedTo.toLowerCase());
    setActive(null);
  }

  function pick(item: Suggestion) {
    onPick(item.value);
    show(item.partial === true, item.value);
  }

  function onKeyDown(event: KeyboardEvent) {
    const item = open && active !== null ? shown[active] : undefined;
    if (event.key === "Enter" && item && !event.nativeEvent.isComposing) pick(item);
  }

  const { floatingStyles, context } = useFloating({
    elements: { reference: input, floating: list },
    open,
    onOpenChange: (visible) => show(visible),
    placement: "bottom-start",
    strategy: "fixed",
    middleware: MIDDLEWARE,
    whileElementsMounted: autoUpdate,
  });
  const { getReferenceProps, getFloatingProps, getItemProps } = useInteractions([
    useRole(context, { role: "combobox" }),
    useDismiss(context),
    useListNavigation(context, {
      listRef: items,
      activeIndex: active,
      onNavigate: setActive,
      virtual: true,
      loop: true,
      focusItemOnOpen: false,
    }),
  ]);

  return (
    <>
      <input
        ref={setInput}
        className={`input ${suggestions.length > 0 ? "has-list" : ""} ${className}`}
        value={value}
        autoComplete="off"
        spellCheck={false}
        {...rest}
        {...getReferenceProps({ onKeyDown, onClick: () => show(!open) })}
        onChange={(event) => {
          onChange(event.target.value);
          show(true, event.target.value);
        }}
        onBlur={(event) => {
          show(false);
          onBlur?.(event);
        }}
      />
      {open && (
        <FloatingPortal>
          <div
            ref={setList}
            className="suggestions"
            style={floatingStyles}
            {...getFloatingProps({ onMouseDown: (event) => event.preventDefault() })}
          >
            {shown.map((item, index) => (
              <div
                key={index}
                ref={(element) => {
                  items.current[index] = element;
                }}
                {...getItemProps({ onClick: () => pick(item) })}
                id={`${id}-${index}`}
                role="option"
                aria-selected={index === active}
              >
                <span>{item.value}</span>
                {item.hint && <small>{item.hint}</small>}
              </div>
            ))}
          </div>
        </FloatingPortal>
      )}
    </>
  );
}
