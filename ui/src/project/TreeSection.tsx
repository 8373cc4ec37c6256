import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { TreeHeading } from "./TreeHeading";

/** The names of the sections that are folded, and of the lists that show all their rows. */
export const useTreeShape = create<Partial<Record<string, boolean>>>(() => ({}));

interface Props {
  name: string;
  title: string;
  addLabel?: string;
  onAdd?: () => void;
  children: ReactNode;
}

/** A section of the project tree that a click on its heading folds. */
export function TreeSection({ name, title, children, ...adding }: Props) {
  const isFolded = useTreeShape((shape) => shape[name] ?? false);
  const Chevron = isFolded ? ChevronRight : ChevronDown;
  const heading = (
    <button
      type="button"
      className="tree-fold"
      aria-expanded={!isFolded}
      onClick={() => useTreeShape.setState({ [name]: !isFolded })}
    >
      {title}
      <Chevron size={12} />
    </button>
  );
  return (
    <section aria-label={title}>
      <TreeHeading title={heading} {...adding} />
      {!isFolded && children}
    </section>
  );
}
