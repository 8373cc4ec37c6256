import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

/** What a pane shows while it has no content. */
export function Placeholder({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="placeholder">
      <Icon size={24} strokeWidth={1.5} />
      <p className="placeholder-title">{title}</p>
      {children}
    </div>
  );
}
