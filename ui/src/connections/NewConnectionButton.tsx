import { Plus } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { useProject } from "../project/store";
import { ConnectionDialog } from "./ConnectionDialog";
import type { Role } from "./roles";

/** Adds a connection without leaving the form that needs it. */
export function NewConnectionButton({ role, onSaved }: { role: Role; onSaved: (name: string) => void }) {
  const text = useText().connections;
  const tree = useProject((state) => state.tree);
  const [isOpen, setOpen] = useState(false);
  const kind = role === "hive" || role === "kafka" || role === "hbase" ? role : undefined;
  return (
    <>
      <IconButton icon={Plus} label={text.addForStep} onClick={() => setOpen(true)} />
      {isOpen && tree && (
        <ConnectionDialog
          tree={tree}
          original={undefined}
          kind={kind}
          onSaved={onSaved}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
