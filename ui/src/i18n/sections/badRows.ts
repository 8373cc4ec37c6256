export const en = {
  title: "Bad rows",
  nothing: "No bad rows are saved",
  notSaving: "To keep them, turn on Dirty under the pipeline's run controls.",
  saving: "The rows that a run leaves out will be listed here.",
  files: "Saved files",
  replay: "Replay",
  states: { pending: "Pending", replayed: "Replayed", failed: "Run failed" },
  stateHints: {
    pending: "Replay sends these rows through the pipeline as it is now, from the step that refused them.",
    replayed: "These rows have been replayed.",
    failed: "Their run committed nothing, so run it again instead of replaying them.",
  },
};

export const zh: typeof en = {
  title: "错误行",
  nothing: "没有已保存的错误行",
  notSaving: "如需保留错误行，请在管道的“运行控制”中勾选“脏数据”。",
  saving: "运行中被剔除的行会列在这里。",
  files: "已保存的文件",
  replay: "重放",
  states: { pending: "待处理", replayed: "已重放", failed: "运行失败" },
  stateHints: {
    pending: "重放会从出错的步骤起，用当前的管道重新处理这些行。",
    replayed: "这些行已经重放过。",
    failed: "那次运行没有提交任何数据，请重新运行，无需重放。",
  },
};
