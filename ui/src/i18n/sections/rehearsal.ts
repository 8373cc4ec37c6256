import { counted, formatCount } from "../numbers";

export const en = {
  title: "Rehearsal",
  start: "Rehearse",
  hint: "Reads every row, writes nothing, and shows what a run would do",
  stop: "Stop rehearsal",
  running: "Reading every row. Nothing is written.",
  status: { done: "Rehearsed", failed: "Rehearsal failed" },
  wouldDo: "Nothing was written. A run would do this:",
  nothingWritten: "Nothing was written.",
  outdated: "The pipeline, its parameters or the environment have changed since this rehearsal.",
  filter: "Filter partitions",
  acts: { create: "Create", sql: "Execute", add: "Write", replace: "Replace" },
  files: (count: number) => `${counted(count, "file")} would go`,
  summary: (added: number, replaced: number, files: number) =>
    `${counted(added + replaced, "partition")}: ${formatCount(added)} written to, ${formatCount(replaced)} replaced` +
    (files > 0 ? ` · ${counted(files, "file")} would go` : ""),
};

export const zh: typeof en = {
  title: "演练",
  start: "演练",
  hint: "读取全部数据但不写入，列出正式运行将做的事",
  stop: "停止演练",
  running: "正在读取全部数据，不会写入任何内容。",
  status: { done: "演练完成", failed: "演练失败" },
  wouldDo: "未写入任何数据。正式运行时将会：",
  nothingWritten: "未写入任何数据。",
  outdated: "演练之后，管道、参数或环境已有改动。",
  filter: "筛选分区",
  acts: { create: "建表", sql: "执行", add: "写入", replace: "覆盖" },
  files: (count) => `将删除 ${formatCount(count)} 个文件`,
  summary: (added, replaced, files) =>
    `共 ${formatCount(added + replaced)} 个分区：写入 ${formatCount(added)} 个，覆盖 ${formatCount(replaced)} 个` +
    (files > 0 ? ` · 将删除 ${formatCount(files)} 个文件` : ""),
};
