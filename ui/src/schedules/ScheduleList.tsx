import { CalendarClock, CalendarOff, CalendarRange, Clock } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../controls/IconButton";
import type { ProjectTree, Schedule } from "../generated/api";
import { showRunsOf } from "../history/store";
import { useText } from "../i18n/language";
import { TreeSection } from "../project/TreeSection";
import { BackfillDialog } from "./BackfillDialog";
import { ScheduleDialog } from "./ScheduleDialog";
import "./schedules.css";

/** The project tree's section of schedules. */
export function ScheduleList({ tree }: { tree: ProjectTree }) {
  const text = useText().schedules;
  const [editing, setEditing] = useState<{ original?: Schedule }>();
  const [backfilling, setBackfilling] = useState<Schedule>();
  return (
    <>
      <TreeSection name="schedules" title={text.title} addLabel={text.add} onAdd={() => setEditing({})}>
        {tree.schedules.map((schedule) => {
          const { name, run, cron, enabled } = schedule;
          const Icon = enabled ? CalendarClock : CalendarOff;
          return (
            <div key={name} className={enabled ? "tree-row schedule" : "tree-row schedule unused"} data-schedule={name}>
              <button
                type="button"
                className="side-item"
                title={`${run}\n${cron}`}
                onClick={() => setEditing({ original: schedule })}
              >
                <Icon size={14} className="tree-icon" />
                <span>{name}</span>
                <small>{enabled ? cron : text.off}</small>
              </button>
              <IconButton
                icon={CalendarRange}
                label={text.backfill}
                className="tree-tool"
                onClick={() => setBackfilling(schedule)}
              />
              <IconButton icon={Clock} label={text.showRuns} className="tree-tool" onClick={() => showRunsOf(name)} />
            </div>
          );
        })}
      </TreeSection>
      {editing && (
        <ScheduleDialog
          tree={tree}
          original={editing.original}
          onBackfill={setBackfilling}
          onClose={() => setEditing(undefined)}
        />
      )}
      {backfilling && <BackfillDialog schedule={backfilling} onClose={() => setBackfilling(undefined)} />}
    </>
  );
}
