// What the project tree hands to the canvas in a drag. Spread the result on the element to be dragged.

import type { DragEvent } from "react";
import type { Readable } from "../connections/readers";

export const FILE_DRAG_TYPE = "application/x-samovar-file";
export const TABLE_DRAG_TYPE = "application/x-samovar-table";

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

export function draggableTable(table: Readable) {
  return draggable(TABLE_DRAG_TYPE, JSON.stringify(table));
}
