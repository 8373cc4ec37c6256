import { useText } from "../i18n/language";

/** Longer text is cut, so that one huge cell cannot stall the page. */
const LONGEST = 2000;

export function shortened(value: string): string {
  return value.length > LONGEST ? `${value.slice(0, LONGEST)}…` : value;
}

/** A value on one line. NULL and empty text each have a mark that no text looks like. */
export function Value({ value }: { value: string | null }) {
  if (value === null) return <span className="null">NULL</span>;
  return value === "" ? <EmptyText /> : shortened(value).replace(/\r?\n/g, "↵");
}

function EmptyText() {
  return <span className="empty-text" role="img" aria-label={useText().form.emptyText} />;
}
