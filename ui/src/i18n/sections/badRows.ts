import { formatCount } from "../numbers";

export const en = {
  title: "Bad rows",
  nothing: "No bad rows",
  notSaving: "To save them to files, turn on Dirty under the pipeline's run controls, and set an Error limit.",
  saving: "The rows that a run leaves out will be listed here.",
  files: "Saved files",
  lastRun: "Last run",
  columns: { position: "Position", field: "Field", value: "Value", reason: "Reason" },
  first: (shown: number, all: number) => `The first ${formatCount(shown)} of ${formatCount(all)}`,
  wholeRows: "Whole rows",
  portHint: "Previews the step's errors port, with the pipeline as it is now.",
  reasons: "Reasons",
  replay: "Replay",
  correctHint: "Double-click a row to correct it",
  correct: (row: number) => `Correct row ${row}`,
  losesLines: "This value has line breaks, which it loses if you change it here.",
  saveRow: "Save the row",
  states: { pending: "Pending", replayed: "Replayed", failed: "Run failed" },
  stateHints: {
    pending:
      "Replay sends these rows through the pipeline as it is now, from the step that refused them. Earlier steps are not applied again.",
    replayed: "These rows have been replayed.",
    failed: "Their run committed nothing, so run it again instead of replaying them.",
  },
};

export const zh: typeof en = {
  title: "错误行",
  nothing: "没有错误行",
  notSaving: "如需把错误行保存到文件，请在管道的“运行控制”中勾选“脏数据”，并设置“错误上限”。",
  saving: "运行中被剔除的行会列在这里。",
  files: "已保存的文件",
  lastRun: "最近一次运行",
  columns: { position: "位置", field: "字段", value: "值", reason: "原因" },
  first: (shown, all) => `共 ${formatCount(all)} 行，显示前 ${formatCount(shown)} 行`,
  wholeRows: "查看整行",
  portHint: "按当前的管道预览该步骤的错误端口。",
  reasons: "查看原因",
  replay: "重放",
  correctHint: "双击一行即可修正",
  correct: (row) => `修正第 ${row} 行`,
  losesLines: "该值含有换行，在此修改后换行会丢失。",
  saveRow: "保存此行",
  states: { pending: "待处理", replayed: "已重放", failed: "运行失败" },
  stateHints: {
    pending: "重放会从出错的步骤起，用当前的管道重新处理这些行。之前的步骤不会再次执行。",
    replayed: "这些行已经重放过。",
    failed: "那次运行没有提交任何数据，请重新运行，无需重放。",
  },
};
