import { useState, type KeyboardEvent } from "react";

/** A list that the arrow keys go round, and in which Enter picks. */
export function useActiveItem<Item>(items: Item[], pick: (item: Item) => void) {
  const [active, setActive] = useState(0);
  function onKeyDown(event: KeyboardEvent) {
    const item = items[active];
    if (item === undefined) return;
    if (event.key === "Enter") pick(item);
    else if (event.key === "ArrowDown") setActive((active + 1) % items.length);
    else if (event.key === "ArrowUp") setActive((active + items.length - 1) % items.length);
    else return;
    event.preventDefault();
  }
  return { active, setActive, onKeyDown };
}
