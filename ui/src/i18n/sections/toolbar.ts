export const en = {
  save: "Save",
  undo: "Undo",
  redo: "Redo",
  run: "Run",
  stop: "Stop",
  stopping: "Stopping…",
  parameters: "Parameters",
  unsaved: "Unsaved changes",
  language: "Language",
};

export const zh: typeof en = {
  save: "保存",
  undo: "撤销",
  redo: "重做",
  run: "运行",
  stop: "停止",
  stopping: "正在停止…",
  parameters: "参数",
  unsaved: "有未保存的修改",
  language: "语言",
};
