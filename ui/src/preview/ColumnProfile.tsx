import { Pencil, X } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState, type ReactNode } from "react";
import { useAttempt } from "../backend/useAttempt";
import { IconButton } from "../controls/IconButton";
import type { Source } from "../document/hops";
import type { Sample } from "../generated/api";
import { useText } from "../i18n/language";
import { formatCount } from "../i18n/numbers";
import { renameField } from "../inspector/rename";
import { FieldPath } from "../lineage/FieldPath";
import { ProblemNotes } from "../problems/ProblemList";
import { boundsOf, formatPosition, geometryColumns } from "../spatial/shapes";
import type { Picked } from "./DataGrid";
import { profileOf } from "./profile";
import { shortened, Value } from "./Value";
import "./profile.css";

interface Props {
  sample: Sample;
  picked: Picked;
  onPick: (picked: Picked | undefined) => void;
  /** The port that the rows leave by. Without one, the field has no path and cannot be renamed. */
  source?: Source;
  /** False for the columns of an output, which its mapping names. */
  renames?: boolean;
}

export function ColumnProfile({ sample, picked, onPick, source, renames = true }: Props) {
  const text = useText();
  const words = text.preview.profile;
  const { name } = picked;
  const { type, profile, bounds } = useMemo(() => {
    const column = sample.fields.findIndex((field) => field.name === name);
    const type = sample.fields[column]?.type;
    const values = sample.rows.map((row) => row[column] ?? null);
    const profile = type === undefined ? undefined : profileOf(values, type);
    const shapes = geometryColumns(sample).get(column);
    if (!profile || !shapes) return { type, profile };
    // Hex says nothing of geometries. Their kinds and their extent do.
    const kinds = shapes.map((shape) => shape?.geometry.type ?? null);
    const { commonest } = profileOf(kinds, "string");
    return { type, profile: { ...profile, range: undefined, lengths: undefined, commonest }, bounds: boundsOf(shapes) };
  }, [sample, name]);

  const onKeyDown = useEffectEvent(({ key, isComposing }: KeyboardEvent) => {
    if (key === "Escape" && !isComposing) onPick(picked.renaming && source && renames ? { name } : undefined);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);

  if (!profile) return null;
  const total = sample.rows.length;
  const share = (count: number) =>
    count > 0 ? `${formatCount(count)} (${Number(((100 * count) / total).toFixed(1))}%)` : "0";
  const fact = (label: string, content: ReactNode) => (
    <div>
      <dt>{label}</dt>
      <dd>{content}</dd>
    </div>
  );
  const renamed = renames ? source : undefined;
  return (
    <aside className="column-profile" aria-label={words.title(name)}>
      <header>
        {renamed && picked.renaming ? (
          <FieldName key={name} source={renamed} name={name} onDone={(now) => onPick({ name: now })} />
        ) : (
          <>
            <strong>{name}</strong>
            <small>{type}</small>
            {renamed && (
              <IconButton icon={Pencil} label={words.rename} onClick={() => onPick({ name, renaming: true })} />
            )}
          </>
        )}
        <IconButton icon={X} label={words.close} className="close" onClick={() => onPick(undefined)} />
      </header>
      <div className="scroll">
        {source && <FieldPath key={name} source={source} field={name} />}
        <div className="profile-figures">
          <section>
            <h3>{words.over(total)}</h3>
            <dl>
              {fact("NULL", share(profile.nulls))}
              {type === "string" && fact(text.form.emptyText, share(profile.empties))}
              {fact(words.distinct, formatCount(profile.distinct))}
              {profile.range && fact(words.least, <Value value={profile.range[0]} />)}
              {profile.range && fact(words.greatest, <Value value={profile.range[1]} />)}
              {bounds && fact(text.spatial.southWest, formatPosition(bounds[0], bounds[1], 3))}
              {bounds && fact(text.spatial.northEast, formatPosition(bounds[2], bounds[3], 3))}
              {profile.lengths && fact(words.length, [...new Set(profile.lengths)].join(" – "))}
            </dl>
          </section>
          {profile.commonest.length > 0 && (
            <section>
              <h3>{words.commonest}</h3>
              <ol>
                {profile.commonest.map(({ value, count }) => (
                  <li key={value} title={shortened(value)} style={{ backgroundSize: `${(100 * count) / total}% 100%` }}>
                    <span>
                      <Value value={value} />
                    </span>
                    <small>{formatCount(count)}</small>
                  </li>
                ))}
              </ol>
            </section>
          )}
        </div>
      </div>
    </aside>
  );
}

function FieldName({ source, name, onDone }: { source: Source; name: string; onDone: (name: string) => void }) {
  const words = useText().preview.profile;
  const [typed, setTyped] = useState(name);
  const { busy, problems, attempt } = useAttempt();
  const to = typed.trim();
  return (
    <form
      className="field-rename"
      onSubmit={(event) => {
        event.preventDefault();
        if (to === name) onDone(name);
        else attempt(() => renameField(source, name, to).then(() => onDone(to)));
      }}
    >
      <div className="inline">
        <input
          className="input mono"
          aria-label={words.newName}
          aria-invalid={problems.length > 0}
          value={typed}
          spellCheck={false}
          autoFocus
          data-own-undo
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => setTyped(target.value)}
        />
        <button className="button primary" disabled={busy || to === ""}>
          {words.apply}
        </button>
      </div>
      {problems.length > 0 ? <ProblemNotes problems={problems} /> : <p className="hint">{words.renameHint}</p>}
    </form>
  );
}
