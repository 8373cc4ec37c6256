import { Fragment, useId } from "react";
import { hasSelection } from "../document/actions";
import type { Point } from "../document/layout";
import { useText } from "../i18n/language";
import type { Command } from "../shell/command";
import { CANVAS_MENU, keysOf, SELECTION_MENU } from "./commands";
import { Floating } from "./Floating";
import { closePopup } from "./popups";
import { useActiveItem } from "./useActiveItem";
import { trackPointer } from "./viewport";

export function ContextMenu({ screen }: { screen: Point }) {
  const text = useText();
  const id = useId();
  const groups = (hasSelection() ? SELECTION_MENU : CANVAS_MENU)
    .map((group) => group.filter((command) => command.isEnabled?.() ?? true))
    .filter((group) => group.length > 0);
  const commands = groups.flat();
  function run(command: Command) {
    closePopup();
    // What the command adds belongs where the menu was asked for.
    trackPointer(screen);
    command.run();
  }
  const { active, setActive, onKeyDown } = useActiveItem(commands, run);
  return (
    <Floating
      screen={screen}
      className="canvas-menu"
      role="menu"
      aria-label={text.canvas.title}
      aria-activedescendant={`${id}-${active}`}
      onKeyDown={onKeyDown}
    >
      {groups.map((group, place) => (
        <Fragment key={place}>
          {place > 0 && <hr />}
          {group.map((command) => (
            <div
              key={command.id}
              id={`${id}-${commands.indexOf(command)}`}
              role="menuitem"
              aria-label={command.title(text)}
              data-active={command === commands[active] || undefined}
              onPointerMove={() => setActive(commands.indexOf(command))}
              onClick={() => run(command)}
            >
              <span>{command.title(text)}</span>
              <small>{keysOf(command)}</small>
            </div>
          ))}
        </Fragment>
      ))}
    </Floating>
  );
}
