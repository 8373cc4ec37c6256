// What the project tree hands to the canvas in a drag. Spread the result on the element to be dragged.

import type { DragEvent } from "react";

export const FILE_DRAG_TYPE = "application/x-samovar-file";
export const TABLE_DRAG_TYPE = "application/x-samovar-table";

export interface DraggedTable {
  table: string;
  /** Without one, the table is the warehouse's. */
  connection?: string;
  isHive?: boolean;
}

function draggable(type: string, data: string) {
  return {
    draggable: true,
    onDragStart: ({ dataTransfer }: DragEvent) => {
      dataTransfer.setData(type, data);
      dataTransfer.effectAllowed = "copy";
    },
  };
}

/** `path` is relative to the project. */
export function draggableFile(path: string) {
  return draggable(FILE_DRAG_TYPE, path);
}

export function draggableTable(table: DraggedTable) {
  return draggable(TABLE_DRAG_TYPE, JSON.stringify(table));
}
