import { counted, formatCount } from "../numbers";

export const en = {
  title: "Preview",
  nothingSelected: "Select a step to see the rows that leave it.",
  noRows: "No rows",
  loading: "Loading…",
  port: "Port",
  limit: "Rows to show",
  limitOption: (count: number) => `Up to ${formatCount(count)}`,
  refresh: "Refresh",
  size: (rows: number, fields: number) => `${counted(rows, "row")} · ${counted(fields, "field")}`,
};

export const zh: typeof en = {
  title: "预览",
  nothingSelected: "选中一个步骤，查看它输出的数据。",
  noRows: "没有数据",
  loading: "加载中…",
  port: "端口",
  limit: "显示行数",
  limitOption: (count) => `最多 ${formatCount(count)} 行`,
  refresh: "刷新",
  size: (rows, fields) => `${formatCount(rows)} 行 · ${fields} 个字段`,
};
