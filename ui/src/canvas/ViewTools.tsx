import { MiniMap, Panel } from "@xyflow/react";
import { Map as MapIcon, Maximize, Network, Plus, StickyNote, ZoomIn, ZoomOut, type LucideIcon } from "lucide-react";
import { memo } from "react";
import { currentStepType } from "../catalog/store";
import { IconButton } from "../controls/IconButton";
import { useDocument } from "../document/store";
import { useText } from "../i18n/language";
import type { Command } from "../shell/command";
import { COMMANDS, keysOf } from "./commands";
import type { NoteNode, StepNode } from "./graph";
import { useHasMinimap } from "./minimap";
import { trackPointer } from "./viewport";

function classOf(node: StepNode | NoteNode): string {
  if (node.type === "note") return "minimap-note";
  return `minimap-step minimap-${currentStepType(node.data.type)?.category ?? ""}`;
}

function Tool({ icon, command, pressed }: { icon: LucideIcon; command: Command; pressed?: boolean }) {
  const text = useText();
  return (
    <IconButton
      icon={icon}
      label={command.title(text)}
      shortcut={keysOf(command)}
      aria-pressed={pressed}
      onClick={() => {
        // The pointer is on the button, which is no place for what it adds.
        trackPointer(undefined);
        command.run();
      }}
    />
  );
}

export const ViewTools = memo(function ViewTools() {
  const text = useText().canvas;
  const hasMinimap = useHasMinimap();
  const isEmpty = useDocument(({ drawing }) => drawing.steps.length === 0 && !drawing.notes?.length);
  if (isEmpty) return null;
  return (
    <>
      <Panel position="bottom-left" className="view-buttons">
        <Tool icon={Plus} command={COMMANDS.add} />
        <Tool icon={StickyNote} command={COMMANDS.addNote} />
        <Tool icon={Network} command={COMMANDS.arrange} />
        <hr />
        <Tool icon={ZoomOut} command={COMMANDS.zoomOut} />
        <Tool icon={ZoomIn} command={COMMANDS.zoomIn} />
        <Tool icon={Maximize} command={COMMANDS.fit} />
        <Tool icon={MapIcon} command={COMMANDS.minimap} pressed={hasMinimap} />
      </Panel>
      {hasMinimap && (
        <MiniMap pannable zoomable width={152} height={96} nodeClassName={classOf} ariaLabel={text.minimap} />
      )}
    </>
  );
});
