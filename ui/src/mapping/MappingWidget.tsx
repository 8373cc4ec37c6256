import { autoUpdate, size, useFloating } from "@floating-ui/react";
import { ListFilter, Maximize2, Minimize2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { createPortal } from "react-dom";
import { isRecord, lookUp } from "../backend/records";
import { IconButton } from "../controls/IconButton";
import { MAIN_PORT } from "../document/hops";
import { useDatabaseColumns } from "../form/database";
import { ChoiceWidget } from "../form/scalars";
import type { WidgetProps } from "../form/schema";
import { fieldsFor, useScope } from "../form/scope";
import { useText } from "../i18n/language";
import { usePortSample } from "../preview/usePortSample";
import { useOutline } from "../problems/outline";
import { LinkEditor } from "./LinkEditor";
import { endsOf, narrowed, withEntry, type Ends } from "./links";
import { Picture } from "./Picture";
import { sampleOf, SEARCHED_ROWS } from "./sample";
import "./mapping.css";

/** The choice that stands for a map of column to field. It never reaches the document. */
const BY_HAND = "by-hand";

/** How an output's columns are filled: by name, by position, or each from a chosen field. */
export function MappingWidget(props: WidgetProps) {
  const { schema, value, onChange, at, label } = props;
  const text = useText().form;
  const words = text.mapping;
  const scope = useScope();
  const { name: step = "", inputs = [] } = scope.step ?? {};
  const planned = useOutline((outline) => lookUp(outline.mappings, step));
  const ends = endsOf(fieldsFor("field", scope), planned ?? [], value);
  const { create } = scope.settings;
  const isNew = useDatabaseColumns(at, true) === undefined && isRecord(create) && create.ddl === undefined;

  const before = usePortSample(
    inputs.find(({ disabled }) => !disabled),
    { pane: "mapping-before", rows: SEARCHED_ROWS, entering: step },
  ).answer;
  const after = usePortSample(planned && { step, port: MAIN_PORT }, { pane: "mapping-after", rows: 1 }).answer;

  const [filter, setFilter] = useState("");
  const [onlyFaults, setOnlyFaults] = useState(false);
  const [large, setLarge] = useState(false);
  const [host, setHost] = useState<HTMLElement | null>(null);
  const [picked, setPicked] = useState<string>();
  const column = ends.columns.find(({ name }) => name === picked);
  const shown = narrowed(ends, filter, onlyFaults);
  const set = (name: string, entry?: [string, string]) => onChange(withEntry(value, ends.columns, name, entry));
  const link = (name: string, field?: string) => set(name, field === undefined ? undefined : [name, field]);

  const oneOf = [
    { const: "by-name", title: text.byName },
    { const: "by-position", title: text.byPosition },
    ...(isRecord(value) ? [{ const: BY_HAND, title: text.byHand }] : []),
  ];
  const body = (
    <>
      <div className="inline">
        <input
          type="search"
          className="input"
          aria-label={words.filter}
          placeholder={words.filter}
          value={filter}
          spellCheck={false}
          data-own-undo
          onChange={({ target }) => setFilter(target.value)}
        />
        <IconButton
          icon={ListFilter}
          label={words.onlyFaults}
          aria-pressed={onlyFaults}
          onClick={() => setOnlyFaults(!onlyFaults)}
        />
        <IconButton
          icon={large ? Minimize2 : Maximize2}
          label={large ? words.shrink : words.enlarge}
          autoFocus={large}
          onClick={() => setLarge(!large)}
        />
      </div>
      <Picture
        {...shown}
        large={large}
        {...sampleOf(before, after, ends.columns)}
        picked={picked}
        onPick={setPicked}
        onLink={link}
      />
      <Totals {...ends} />
      {column ? (
        <LinkEditor
          key={column.name}
          column={column}
          ends={ends}
          onLink={(field) => link(column.name, field)}
          onRename={
            isNew
              ? (name, field) => {
                  set(column.name, name === field ? undefined : [name, field]);
                  setPicked(name);
                }
              : undefined
          }
        />
      ) : (
        <p className="hint">{words.hint}</p>
      )}
    </>
  );
  const isEmpty = ends.columns.length === 0;
  return (
    <div ref={setHost} className="mapping">
      <ChoiceWidget
        {...props}
        schema={{ oneOf, default: schema.default ?? "by-name" }}
        value={isRecord(value) ? BY_HAND : value}
      />
      {(isEmpty || large) && <p className="hint">{isEmpty ? words.noTarget : words.isEnlarged}</p>}
      {!isEmpty && !large && body}
      {!isEmpty && large && (
        <Beside pane={host?.closest(".pane")} title={`${step} › ${label}`} onClose={() => setLarge(false)}>
          {body}
        </Beside>
      )}
    </div>
  );
}

function Totals({ fields, columns }: Ends) {
  const words = useText().form.mapping;
  const real = columns.filter(({ state }) => state !== "stray");
  const lossy = columns.filter(({ state }) => state === "lossy").length;
  const unused = fields.filter(({ state }) => state === "unused").length;
  return (
    <p className="mapping-totals">
      <span data-state={columns.some(({ state }) => state === "missing") ? "missing" : undefined}>
        {words.filled(real.filter(({ field }) => field !== undefined).length, real.length)}
      </span>
      {lossy > 0 && <span data-state="lossy">{words.lossyCount(lossy)}</span>}
      {unused > 0 && <span data-state="unused">{words.unusedCount(unused)}</span>}
    </p>
  );
}

const WITHIN_THE_WINDOW = size({
  apply({ rects, elements }) {
    elements.floating.style.maxHeight = `${rects.reference.height}px`;
    elements.floating.style.maxWidth = `${rects.reference.x}px`;
  },
});

interface BesideProps {
  pane: Element | null | undefined;
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** A sheet to the left of a pane, which stays in use. */
function Beside({ pane, title, onClose, children }: BesideProps) {
  const [sheet, setSheet] = useState<HTMLElement | null>(null);
  const { floatingStyles } = useFloating({
    elements: { reference: pane, floating: sheet },
    placement: "left-start",
    strategy: "fixed",
    middleware: [WITHIN_THE_WINDOW],
    whileElementsMounted: autoUpdate,
  });
  return createPortal(
    <section
      ref={setSheet}
      className="mapping large"
      aria-label={title}
      style={floatingStyles}
      onKeyDown={({ key, target }) => {
        if (key === "Escape" && !(target instanceof HTMLInputElement)) onClose();
      }}
    >
      <h2>{title}</h2>
      {children}
    </section>,
    document.body,
  );
}
