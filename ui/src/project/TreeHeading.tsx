import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../controls/IconButton";

interface Props {
  title: ReactNode;
  addLabel?: string;
  onAdd?: () => void;
  /** More tools. */
  children?: ReactNode;
}

/** Heads a section of the project tree. */
export function TreeHeading({ title, addLabel, onAdd, children }: Props) {
  return (
    <div className="tree-heading">
      <h3>{title}</h3>
      {children}
      {addLabel && <IconButton icon={Plus} label={addLabel} onClick={onAdd} />}
    </div>
  );
}
