import { ArrowUp, ChevronDown, ChevronRight, Plus, X } from "lucide-react";
import { useState } from "react";
import { isRecord } from "../backend/records";
import { IconButton } from "../controls/IconButton";
import { changed, onlyIf } from "../form/relevance";
import { movedUp } from "../form/RowList";
import { asText, type WidgetProps } from "../form/schema";
import { isWithin, useScope } from "../form/scope";
import { Properties } from "../form/SettingsForm";
import type { ItemPlan, Problem } from "../generated/api";
import { useText } from "../i18n/language";
import { worstSeverity } from "../problems/outline";
import { ProblemNotes, SeverityIcon } from "../problems/ProblemList";
import { usePlans } from "./plans";
import { Statements } from "./Statements";
import { Windows } from "./Windows";
import "./aggregates.css";

/** The items of a windowed aggregate, each with its windows and its SQL. */
export function ItemsWidget({ schema, value, onChange, at }: WidgetProps) {
  const text = useText().aggregates;
  const { step, problems } = useScope();
  const plans = usePlans(step?.name ?? "");
  const items: unknown[] = [value ?? []].flat();
  const [folded, setFolded] = useState<boolean[]>([]);
  const folds = items.map((_, index) => folded[index] ?? false);

  function rearrange(change: <Row>(rows: Row[]) => Row[]) {
    setFolded(change(folds));
    onChange(change(items).length > 0 ? change(items) : undefined);
  }

  return (
    <div className="aggregate-items" aria-busy={plans.loading}>
      {items.map((item, index) => (
        <Item
          key={index}
          schema={schema.items ?? {}}
          value={item}
          onChange={(edited) => onChange(items.with(index, edited))}
          at={`${at}/${index}`}
          label={text.item(index + 1)}
          plan={plans.answer?.length === items.length ? plans.answer[index] : undefined}
          failure={problems.length > 0 ? [] : (plans.failure ?? [])}
          folded={folds[index] === true}
          onFold={() => setFolded(folds.with(index, !folds[index]))}
          onMoveUp={index > 0 ? () => rearrange((rows) => movedUp(rows, index)) : undefined}
          onRemove={() => rearrange((rows) => rows.toSpliced(index, 1))}
        />
      ))}
      <button
        type="button"
        className="link-button"
        onClick={() => {
          setFolded(items.map(() => true));
          onChange([...items, {}]);
        }}
      >
        <Plus size={13} />
        {text.addItem}
      </button>
    </div>
  );
}

interface ItemProps extends WidgetProps {
  plan: ItemPlan | undefined;
  /** Why there is no plan, where the check does not say. */
  failure: Problem[];
  folded: boolean;
  onFold: () => void;
  onMoveUp: (() => void) | undefined;
  onRemove: () => void;
}

function Item({ schema, value, onChange, at, label, plan, failure, folded, onFold, onMoveUp, onRemove }: ItemProps) {
  const { aggregates: text, form } = useText();
  const scope = useScope();
  const item = isRecord(value) ? value : {};
  const own = scope.problems.filter((problem) => isWithin(problem, at));
  const severity = worstSeverity(own);
  const isWhole = item.window === "whole-table";
  const isComplete =
    severity !== "error" &&
    scope.settings.connection !== undefined &&
    (schema.required ?? []).every((key) => item[key] !== undefined);
  const tables = [item["source-table"], item["target-table"]].map(asText);
  const faults = (plan?.problems ?? failure).map((problem) => ({ ...problem, step: scope.step?.name }));
  const keys = Object.keys({ ...schema.properties, ...item });
  return (
    <section className="aggregate-item" aria-label={label} data-setting={at}>
      <div className="aggregate-summary">
        <header>
          <button type="button" aria-expanded={!folded} onClick={onFold}>
            {folded ? <ChevronRight size={12} /> : <ChevronDown size={12} />}
            <span>{tables.some(Boolean) ? tables.map((name) => name || "?").join(" → ") : label}</span>
            {severity && <SeverityIcon severity={severity} />}
          </button>
          {onMoveUp && <IconButton icon={ArrowUp} label={form.moveUp} onClick={onMoveUp} />}
          <IconButton icon={X} label={form.remove} onClick={onRemove} />
        </header>
        {plan?.periods.length ? (
          <Windows today={plan.today} periods={plan.periods} />
        ) : (
          <p className="hint">{isWhole ? text.wholeTable : text.noWindows}</p>
        )}
      </div>
      {!folded && (
        <div className="aggregate-settings">
          <ProblemNotes problems={own.filter((problem) => !keys.some((key) => isWithin(problem, `${at}/${key}`)))} />
          <Properties
            schema={changed(schema, { periods: onlyIf(!isWhole && !item.backfill), backfill: onlyIf(!isWhole) })}
            {...{ value, onChange, at }}
          />
          <Statements
            title={label}
            statements={isComplete ? (plan?.statements ?? []) : []}
            problems={isComplete ? faults : []}
          />
        </div>
      )}
    </section>
  );
}
